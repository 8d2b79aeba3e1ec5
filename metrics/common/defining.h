#pragma once

#include "core/statistic.h"

// What every family's definitions.cpp is written with.
namespace devmetrics::builtin {

using detail::as_optional;
using detail::Definition;
using detail::Delta;
using detail::Family;
using detail::Fanned;
using detail::is_weighted;
using detail::Listing;
using detail::Option;
using detail::OptionSet;
using detail::Setup;
using detail::Statistic;
using detail::Weights;
using enum Definition::Value;
using enum Definition::Better;

/// The usual values of Definition::sampling.
namespace sampled {
using detail::Sampling;
inline constexpr Sampling kShare{0, 1, Sampling::Kind::kShare};
inline constexpr Sampling kZeroToOne{0, 1};
inline constexpr Sampling kCorrelation{-1, 1};
inline constexpr Sampling kFromZero{.least = 0};
inline constexpr Sampling kFromOne{.least = 1};
inline constexpr Sampling kUpToOne{.most = 1};
inline constexpr Sampling kMedian{.least = 0, .kind = Sampling::Kind::kQuantile};
inline constexpr Sampling kCurve{.why_no_interval =
                                     "it is a curve. Use ROC_AUC or AveragePrecision"};
inline constexpr Sampling kGap{
    .why_no_interval = "it is the largest of several gaps. Put an Interval in a SubgroupMetric"};
inline constexpr Sampling kOfBatches{.why_no_interval =
                                         "it is a mean over batches and not over samples. Put its "
                                         "value for each batch in an Average"};
inline constexpr Sampling kBiased{
    .why_no_interval =
        "its bias may be larger than its spread. Compare its values for equal numbers of samples"};
}  // namespace sampled

/// One for each folder.
namespace family {
Family aggregates();
Family audio();
Family classes();
Family clustering();
Family curves();
Family detection();
Family distributions();
Family embeddings();
Family errors();
Family fairness();
Family fit();
Family generative();
Family images();
Family intervals();
Family order();
Family perceptual();
Family retrieval();
Family segmentation();
Family text();
Family windows();
}  // namespace family

/// A definition's statistic. Its constructor gets the arguments after the Setup.
template <class Kind, class... Arguments>
auto reads(Arguments... arguments) {
  return [... arguments = std::move(arguments)](Setup& setup) -> std::shared_ptr<const Statistic> {
    return std::make_shared<Kind>(setup, arguments...);
  };
}

namespace option {

/// The default of an option that may be left unset.
inline constexpr std::nullopt_t kUnset = std::nullopt;

Option flag(const char* name, bool fallback, const char* doc = "");
Option integer(const char* name, std::optional<int64_t> fallback, const char* doc = "");
Option number(const char* name, std::optional<double> fallback, const char* doc = "");
Option numbers(const char* name, std::optional<std::vector<double>> fallback, const char* doc = "");
Option choice(const char* name, std::optional<std::string> fallback,
              std::vector<const char*> choices, const char* doc = "");
Option averaged(const char* name, const char* fallback, std::vector<const char*> choices);

/// For a definition that has `conventions`.
Option convention(std::vector<const char*> choices);

/// These are each shared by several families.
Option class_dim();
Option per_output();
Option per_sample();

/// The same option, which must be positive and finite if it is set.
Option positive(Option option);

}  // namespace option

/// The option class_dim, checked: 1 or -1. It is 1 for a metric that lacks it.
int64_t class_dim_of(const Statistic& metric);

/// The mean of the values that are not NaN, or NaN if there are none. Weights may be undefined.
at::Tensor mean_of_defined(const at::Tensor& values, const at::Tensor& weights = {});

}  // namespace devmetrics::builtin
