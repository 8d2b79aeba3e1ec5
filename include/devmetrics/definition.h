#pragma once

#include <cmath>
#include <functional>

#include "devmetrics/sample_metric.h"

// How the built-in metrics are defined; docs/architecture.md explains the terms. This header is
// internal, and may change in any release.
namespace devmetrics::detail {

class Setup;
class Statistic;

/// One option of a metric.
struct Option {
  enum class Type : uint8_t {
    kBool,
    kInteger,
    kNumber,
    kString,
    kAveraged,
    kNames,  ///< A string of names and commas, which Python also takes as a list.
    kIntegers,
    kNumbers,
    kIntegerForEach,  ///< One, or a list.
    kNumberForEach,
    kStringOrNumber,
    kGroups,  ///< Integers, or a string with the text of other labels.
  };

  const char* name;
  Type type;
  bool is_optional;
  Setting fallback;
  const char* doc = "";
  std::vector<const char*> choices{};  ///< If there are any, it must be one of them.
  bool must_be_positive = false;
};

/// A metric's options, and the name of their struct in C++.
struct OptionSet {
  const char* type = "PlainOptions";
  std::vector<Option> all{};
  /// Whether the metric was released with PlainOptions, which its C++ class must therefore still
  /// take.
  bool was_plain = false;
};

/// A network's weights by name.
using NamedTensors = std::map<std::string, at::Tensor>;

/// What a metric may hold besides its options. None of it is saved.
struct Parts {
  std::function<at::Tensor(const at::Tensor&)> feature_extractor{};
  std::shared_ptr<const Metric> base_metric{};
  std::vector<GroupLabel> groups{};  ///< If the option of this name is the text of some labels.
  std::function<NamedTensors()> backbone{};  ///< It is called when the weights are first needed.
  /// Gives the embeddings (B, T, D) of the tokens of some texts, padded with zeros.
  std::function<at::Tensor(const std::vector<std::u32string_view>&)> embedder{};
};

/// What a confidence interval has to know of a metric's value.
struct Sampling {
  enum class Kind : uint8_t {
    kSmooth,    ///< A smooth function of sums over the samples.
    kShare,     ///< The share of the samples that are hits.
    kQuantile,  ///< It may jump when one sample is left out.
  };

  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  Kind kind = Kind::kSmooth;
  const char* why_no_interval = nullptr;
};

/// A function from a merged, non-empty copy of a state to a result. It wraps either a function that
/// takes the definition's own type of statistic and the state, or a method of that type.
template <class Result>
class ReadoutOf {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <class Kind>
  ReadoutOf(Result (*function)(const Kind&, const State&)) : call_(narrowing<Kind>(function)) {}
  template <class Kind>
  ReadoutOf(Result (Kind::*method)(const State&) const) : call_(narrowing<Kind>(method)) {}
  template <class Lambda>
    requires requires(Lambda lambda) { +lambda; }
  ReadoutOf(Lambda lambda) : ReadoutOf(+lambda) {}
  // NOLINTEND(google-explicit-constructor)

  Result operator()(const Statistic& statistic, const State& state) const {
    return call_(statistic, state);
  }

 private:
  template <class Kind, class Function>
  static auto narrowing(Function function) {
    return [function](const Statistic& statistic, const State& state) {
      return std::invoke(function, dynamic_cast<const Kind&>(statistic), state);
    };
  }

  std::function<Result(const Statistic&, const State&)> call_;
};

using Readout = ReadoutOf<at::Tensor>;

/// A method that gives more than the metric's value, from the same data on the host.
struct Listing {
  /// What Python makes of the ids and the rows. C++ gets a Samples, or for kFigures the rows.
  enum class Form : uint8_t {
    kSamples,  ///< They stay a pair. The metric then has a method `worst` too.
    kByLabel,  ///< A dict of values like the metric's own.
    kFigures,  ///< The rows alone, or a dict if they have names.
    kText,     ///< A string; see `text_listing`.
    kPerByte,  ///< One number, over a count of bytes that the caller gives.
  };

  const char* name;  ///< One that starts with an underscore is for the Python package alone.
  const char* doc;
  Form form;
  ReadoutOf<Samples> read;
  std::vector<const char*> figures{};  ///< For kFigures: a name for each row, or none.
};

/// All that is particular to one metric. Its C++ class, its Python class, their stubs and its row
/// in the reference follow from this.
struct Definition {
  enum class Value : uint8_t {
    kNumber,
    kTensor,
    kNamed,
    kReport,
    kForEachGroup,
    kOfBaseMetric,
    kEstimate
  };
  enum class Better : uint8_t { kNeither, kHigher, kLower };
  enum class Part : uint8_t { kNone, kFeatureExtractor, kBaseMetric, kBackbone, kEmbedder };

  const char* name;
  const char* doc;
  OptionSet options{};
  const char* positional = nullptr;  ///< The option that Python also takes by position.
  Part part = Part::kNone;
  /// For each value of the option `convention`, the defaults that it gives the other options. The
  /// convention is only a shorthand for those, so it is not kept among the settings.
  std::vector<std::pair<std::string, Settings>> conventions{};
  /// For options that depend on each other: fills in those that are unset.
  Settings (*resolve)(const char* name, const Settings& given) = nullptr;
  std::function<std::shared_ptr<const Statistic>(Setup&)> statistic;
  Readout readout;
  std::vector<Listing> listings{};
  Value value = Value::kNumber;
  Better better = Better::kNeither;
  Sampling sampling{};
  const char* why_nan = "";            ///< For the one warning that a value of NaN gets.
  const char* arguments = "";          ///< For the constructor, in the example that help() shows.
  const char* example = nullptr;       ///< Arguments for update(), if the family's do not suit it.
  const char* options_help = nullptr;  ///< What help() says in place of the list of options.
  bool scores_samples = false;         ///< Whether it is a SampleMetric.
  bool has_own_class = false;  ///< Whether its C++ class is written by hand, to add methods.
};

/// The metrics of one folder, and of one header.
struct Family {
  const char* name;
  const char* example;                  ///< Arguments for update(), in Python.
  std::vector<const char*> includes{};  ///< What users of its header need besides.
  std::vector<Definition> definitions{};

  void add(Definition definition);
};

DEVMETRICS_API const std::vector<Family>& families();

/// An option that is not among `given` has its default.
DEVMETRICS_API std::unique_ptr<Metric> make_metric(const Definition& definition,
                                                   const Settings& given,
                                                   const Placement& placement,
                                                   const Parts& parts = {});

/// Throws if there is none of this name.
DEVMETRICS_API const Definition& definition_named(std::string_view name);

/// Null for a user's metric.
DEVMETRICS_API const Definition* definition_of(const Metric& metric);

/// The result of one of the metric's listings. It waits, and throws, as `compute` does.
DEVMETRICS_API Samples listed(const Metric& metric, std::string_view listing, const Ranks& ranks);

/// The `k` worst of the listing "samples". A sample with several scores goes by their mean.
DEVMETRICS_API Samples worst_listed(const Metric& metric, int64_t k, const Ranks& ranks);

/// The same for a listing whose figures have names.
DEVMETRICS_API NamedValues named_figures(const Metric& metric, std::string_view listing,
                                         const Ranks& ranks);

/// What a listing of the form kText gives, and the text that it holds.
Samples text_listing(std::string_view text);
DEVMETRICS_API std::string listed_text(const Metric& metric, std::string_view listing,
                                       const Ranks& ranks);

/// For a listing of the form kPerByte.
DEVMETRICS_API double listed_per_byte(const Metric& metric, std::string_view listing, int64_t bytes,
                                      const Ranks& ranks);

/// The metric that this one wraps, with no data; or null.
DEVMETRICS_API const Metric* base_metric_of(const Metric& metric);

/// A wrapper's settings include its base metric's. One whose name the wrapper uses itself, or that
/// starts with this prefix already, gets the prefix.
inline constexpr std::string_view kBasePrefix = "base_";

/// The metric with the definition of this name. Base is Metric or SampleMetric.
template <class Base>
class DEVMETRICS_API Defined : public Base {
 public:
  Defined(const std::string& name, const Settings& settings, const Placement& placement,
          const Parts& parts = {});

 protected:
  Settings default_settings() const override;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;
  std::unique_ptr<Metric> copy() const override;
};

extern template class Defined<Metric>;
extern template class Defined<SampleMetric>;

template <class T>
void from_setting(const Setting& setting, T& out) {
  out = std::get<T>(setting);
}

template <class T>
void from_setting(const Setting& setting, std::optional<T>& out) {
  const T* value = std::get_if<T>(&setting);
  out = value != nullptr ? std::optional(*value) : std::nullopt;
}

template <class T>
void from_setting(const Setting& setting, PerAxis<T>& out) {
  out = {};
  if (const T* value = std::get_if<T>(&setting)) out = *value;
  if (const auto* values = std::get_if<std::vector<T>>(&setting)) out = PerAxis<T>(*values);
}

inline void from_setting(const Setting& setting, StringOrNumber& out) {
  const auto* number = std::get_if<double>(&setting);
  out = number != nullptr ? StringOrNumber(*number) : std::get<std::string>(setting);
}

/// The inverse of settings_of.
template <class Options>
Options options_from(const Settings& settings) {
  Options options;
  Options::fields(options, [&](std::string_view field, auto& value) {
    for (const auto& [name, setting] : settings) {
      if (name == field) from_setting(setting, value);
    }
  });
  return options;
}

/// The options, with `average` if theirs is unset.
template <class Options>
Options averaged_by_default(Options options, const char* average) {
  if (options.average.name.empty()) options.average = average;
  return options;
}

}  // namespace devmetrics::detail
