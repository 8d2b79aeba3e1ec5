#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// The name of a group of samples: an integer, a string, or a tuple of those.
struct GroupLabel {
  using Field = std::variant<int64_t, std::string>;

  // NOLINTBEGIN(google-explicit-constructor)
  GroupLabel(int64_t number) : fields{number} {}
  GroupLabel(std::string name) : fields{std::move(name)} {}
  GroupLabel(const char* name) : fields{name} {}
  // NOLINTEND(google-explicit-constructor)
  explicit GroupLabel(std::vector<Field> tuple) : fields(std::move(tuple)), is_tuple(true) {}

  bool operator==(const GroupLabel& other) const = default;

  std::vector<Field> fields;
  bool is_tuple = false;
};

namespace detail {

/// A hash of the label. It is not negative, and is the same on every machine and in every release.
DEVMETRICS_API int64_t key_of(const GroupLabel& label);

}  // namespace detail
}  // namespace devmetrics
