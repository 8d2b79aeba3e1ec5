#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// One value for every spatial axis, or one for each, outermost first.
template <class T>
struct PerAxis {
  PerAxis() = default;
  PerAxis(T value) : values{value} {}  // NOLINT(google-explicit-constructor)
  PerAxis(std::initializer_list<T> each) : values(each), shared(false) {}
  explicit PerAxis(std::vector<T> each) : values(std::move(each)), shared(false) {}

  bool is_set() const { return !shared || !values.empty(); }

  std::vector<T> values;
  bool shared = true;
};

/// How the scores of the classes are averaged, such as "macro", "weighted", "micro" or "samples".
/// docs/classes.md lists all the choices. Empty means the metric's default.
struct Averaged {
  Averaged(const char* how = "") : name(how) {}        // NOLINT(google-explicit-constructor)
  Averaged(std::string how) : name(std::move(how)) {}  // NOLINT(google-explicit-constructor)

  std::string name;
};

using StringOrNumber = std::variant<std::string, double>;

/// The options that decide a metric's value, by name. Metrics merge only if these are equal.
using Setting = std::variant<std::monostate, bool, int64_t, double, std::string,
                             std::vector<int64_t>, std::vector<double>>;
using Settings = std::vector<std::pair<std::string, Setting>>;

/// As Python would write them: `data_range=1.0, kernel_size=(11, 11)`.
DEVMETRICS_API std::string to_string(const Settings& settings);

namespace detail {

template <class T>
Setting to_setting(const T& value) {
  return value;
}

inline Setting to_setting(const Averaged& value) { return value.name; }

inline Setting to_setting(const StringOrNumber& value) {
  return std::visit([](const auto& held) { return Setting(held); }, value);
}

template <class T>
Setting to_setting(const PerAxis<T>& value) {
  return value.values;
}

template <class T>
Setting to_setting(const std::optional<T>& value) {
  return value ? to_setting(*value) : Setting();
}

}  // namespace detail

/// An options struct lists its settings once, in `fields(self, visit)`. Printing, comparing and the
/// Python keywords all come from that list. `device` and `arbiter` are not settings.
template <class Options>
Settings settings_of(const Options& options) {
  Settings settings;
  Options::fields(options, [&](const char* name, const auto& value) {
    settings.emplace_back(name, detail::to_setting(value));
  });
  return settings;
}

}  // namespace devmetrics
