#include "devmetrics/options.h"

#include <array>
#include <charconv>

namespace devmetrics {
namespace {

std::string text_of(std::monostate /*unset*/) { return "None"; }
std::string text_of(bool value) { return value ? "True" : "False"; }
std::string text_of(int64_t value) { return std::to_string(value); }
std::string text_of(const std::string& value) { return "'" + value + "'"; }

std::string text_of(double value) {
  std::array<char, 32> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

template <class T>
std::string text_of(const std::vector<T>& values) {
  std::string text;
  for (const T value : values) text += (text.empty() ? "" : ", ") + text_of(value);
  return "(" + text + (values.size() == 1 ? ",)" : ")");
}

}  // namespace

std::string to_string(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) {
    text += (text.empty() ? "" : ", ") + name + "=";
    text += std::visit([](const auto& held) { return text_of(held); }, value);
  }
  return text;
}

}  // namespace devmetrics
