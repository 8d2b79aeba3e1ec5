#include "devmetrics/intervals.h"
#include "metrics/intervals/buckets.h"

namespace devmetrics {

builtin::Family builtin::family::intervals() {
  Family all{.name = "intervals", .example = "torch.randn(160, 6), torch.randint(6, (160,))"};
  const OptionSet options{"IntervalOptions",
                          {option::number("confidence", metrics::IntervalOptions().confidence)}};

  all.add({.name = "Interval",
           .doc =
               "The value of base_metric with its confidence interval. In update(), samples with "
               "the same id are one cluster.",
           .options = options,
           .positional = "confidence",
           .part = Definition::Part::kBaseMetric,
           .statistic = reads<Buckets>(/* compares */ false),
           .readout = &Buckets::estimate,
           .value = kEstimate,
           .has_own_class = true});

  all.add({.name = "Difference",
           .doc =
               "The gap in base_metric between two models on the same samples, with its interval "
               "and p-value. update() takes y_pred_a, y_pred_b and y.",
           .options = options,
           .positional = "confidence",
           .part = Definition::Part::kBaseMetric,
           .statistic = reads<Buckets>(/* compares */ true),
           .readout = &Buckets::estimate,
           .value = kEstimate,
           .example = "*torch.randn(2, 160, 6), torch.randint(6, (160,))",
           .has_own_class = true});
  return all;
}

metrics::Interval::Interval(const Options& options)
    : MetricOf("Interval", options, detail::Parts{.base_metric = options.base_metric}) {}

metrics::Difference::Difference(const Options& options)
    : MetricOf("Difference", options, detail::Parts{.base_metric = options.base_metric}) {}

metrics::Difference& metrics::Difference::update(const at::Tensor& y_pred_a,
                                                 const at::Tensor& y_pred_b, const at::Tensor& y,
                                                 UpdateOptions options) {
  options.y_pred_b = y_pred_b;
  return MetricOf::update(y_pred_a, y, options);
}

metrics::Difference& metrics::Difference::update(const TypedBatch& a, const TypedBatch& b,
                                                 UpdateOptions options) {
  options.typed_b = &b;
  return MetricOf::update(a, options);
}

at::Tensor detail::estimate_from(const Metric& wrapper, const Data& data, const at::Tensor& values,
                                 const std::optional<std::pair<double, double>>& range) {
  const MetricCore& core = Inside::core(wrapper);
  const auto& buckets = dynamic_cast<const builtin::Buckets&>(*core.statistic);
  const PlainOps plain;
  return buckets.estimate_from(whole_of(core, data), values,
                               range ? Sampling{range->first, range->second} : buckets.sampling());
}

}  // namespace devmetrics
