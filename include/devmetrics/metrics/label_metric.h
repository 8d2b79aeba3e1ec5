#pragma once

#include "devmetrics/metric.h"

namespace devmetrics::ops {
struct LabelShape;
struct LabelSpec;
}  // namespace devmetrics::ops

namespace devmetrics::metrics::detail {

/// The options that say how inputs are read as classes.
struct Labels {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  int64_t top_k = 0;

  template <class Options>
  static Labels of(const Options& options) {
    Labels labels{.ignore_index = options.ignore_index};
    if constexpr (requires { options.num_classes; }) labels.num_classes = options.num_classes;
    if constexpr (requires { options.threshold; }) labels.threshold = options.threshold;
    if constexpr (requires { options.is_multilabel; }) labels.is_multilabel = options.is_multilabel;
    if constexpr (requires { options.k; }) labels.top_k = options.k;
    return labels;
  }
};

/// The base of metrics whose targets are classes. The first batch settles the task.
class DEVMETRICS_API LabelMetric : public Metric {
 protected:
  /// What the metric needs of its inputs.
  enum class Needs : uint8_t { kAnyLabels, kClasses, kScores };

  LabelMetric(std::string name, Settings settings, const Placement& placement, const Labels& labels,
              Needs needs);

  const Labels& labels() const { return labels_; }
  ops::LabelSpec spec() const;

  /// Holds the batch to the task and classes seen so far.
  ops::LabelShape agreed_shape(const Batch& batch, State& state) const;
  bool is_binary(const State& state) const;

  /// State::screen for NaN in y_pred, bad targets and bad predictions. Each may be undefined.
  void screen(const std::array<at::Tensor, 3>& conditions, const State& state) const;
  /// For a kernel that looks for those faults itself, and what to do with its result.
  std::array<const at::Tensor*, 3> flags(const State& state) const;
  void fail_on(int faults, const State& state) const;

  /// NaN for the class that `ignore_index` names, along the first dimension.
  at::Tensor without_ignored(const at::Tensor& per_class, double fill = NAN) const;

 private:
  void check(const Batch& batch) const override;

  Labels labels_;
  Needs needs_;
  Slot task_;
  Slot classes_;
  std::array<Slot, 3> faults_;
};

/// The mean of the values that are not NaN, or NaN if there are none. Weights may be undefined.
DEVMETRICS_API at::Tensor mean_of_defined(const at::Tensor& values, const at::Tensor& weights = {});

}  // namespace devmetrics::metrics::detail
