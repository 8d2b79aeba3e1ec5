#pragma once

#include <c10/util/Exception.h>

#include <cmath>
#include <functional>
#include <string>
#include <string_view>

namespace devmetrics::ops {

inline void check_positive(std::string_view op, std::string_view option, double value) {
  TORCH_CHECK_VALUE(std::isnormal(value) && value > 0, op, ": ", option,
                    " must be positive and finite, but is ", value);
}

/// For an option whose value is one of a few names.
template <class Choices, class NameOf = std::identity>
size_t index_named(std::string_view op, std::string_view option, std::string_view name,
                   const Choices& choices, NameOf name_of = {}) {
  std::string all;
  for (size_t i = 0; i < choices.size(); ++i) {
    const std::string_view choice = std::invoke(name_of, choices[i]);
    if (choice == name) return i;
    all.append(i == 0 ? "'" : ", '").append(choice).append("'");
  }
  C10_THROW_ERROR(ValueError,
                  c10::str(op, ": ", option, " is '", name, "', but must be one of ", all));
}

/// `names` are in the order of the enum.
template <class Enum, class Names>
Enum named(std::string_view op, std::string_view option, std::string_view name,
           const Names& names) {
  return static_cast<Enum>(index_named(op, option, name, names));
}

}  // namespace devmetrics::ops
