#include "devmetrics/texts.h"

#include <bit>
#include <unordered_map>

namespace devmetrics {
namespace {

void check_one_for_each(size_t candidates, size_t references) {
  TORCH_CHECK_VALUE(candidates == references, "Texts: y_pred has ", candidates,
                    " candidates, but y has references for ", references);
}

std::u32string code_points(const char* name, const std::string& text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  std::u32string points;
  for (size_t next = 0; next < text.size();) {
    const auto lead = static_cast<uint8_t>(text[next++]);
    const int length = std::countl_one(lead);
    char32_t point = lead & (0x7F >> length);
    int read = 1;
    for (; read < length && next < text.size() && (text[next] & 0xC0) == 0x80; ++read)
      point = (point << 6) | (text[next++] & 0x3F);
    TORCH_CHECK_VALUE(length == 0 || (length > 1 && length <= 4 && read == length &&
                                      point >= kLeastOfLength[length] && point <= 0x10FFFF),
                      "Texts: ", name, " is not UTF-8 at byte ", next - read, "; convert it");
    points += point;
  }
  return points;
}

template <class Token>
std::vector<Texts::Sample> numbered(const Texts::Each<Texts::Each<Token>>& y_pred,
                                    const Texts::Each<Texts::Each<Texts::Each<Token>>>& y) {
  check_one_for_each(y_pred.size(), y.size());
  std::unordered_map<Token, char32_t> numbers;
  const auto number = [&](const Texts::Each<Token>& tokens) {
    std::u32string symbols;
    for (const Token& token : tokens)
      symbols += numbers.try_emplace(token, numbers.size()).first->second;
    return symbols;
  };
  std::vector<Texts::Sample> samples(y.size());
  for (size_t i = 0; i < y.size(); ++i) {
    samples[i].candidate = number(y_pred[i]);
    for (const Texts::Each<Token>& reference : y[i])
      samples[i].references.push_back(number(reference));
  }
  return samples;
}

}  // namespace

Texts::Texts(const Each<std::string>& y_pred, const Each<std::string>& y)
    : symbols(Symbols::kCharacters) {
  check_one_for_each(y_pred.size(), y.size());
  for (size_t i = 0; i < y.size(); ++i)
    samples.push_back({code_points("y_pred", y_pred[i]), {code_points("y", y[i])}});
}

Texts::Texts(const Each<Each<std::string>>& y_pred, const Each<Each<Each<std::string>>>& y)
    : symbols(Symbols::kStringTokens), samples(numbered(y_pred, y)) {}

Texts::Texts(const Each<Each<int64_t>>& y_pred, const Each<Each<Each<int64_t>>>& y)
    : samples(numbered(y_pred, y)) {}

}  // namespace devmetrics
