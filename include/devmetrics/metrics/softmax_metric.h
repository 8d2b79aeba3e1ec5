#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::kernels {
enum class SoftmaxStatistic : uint8_t;
}

namespace devmetrics::metrics::detail {

struct SoftmaxUse {
  kernels::SoftmaxStatistic statistic;
  int64_t class_dim = 1;
  bool sums_marginals = false;
  std::optional<int64_t> ignore_index{};
};

/// The base of metrics that follow from the mean of a statistic of each row's softmax.
class DEVMETRICS_API SoftmaxMetric : public Metric {
 protected:
  SoftmaxMetric(std::string name, Settings settings, const Placement& placement,
                const SoftmaxUse& use);

  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;

  /// The mean.
  at::Tensor finish(const State& state) const override;

  /// The entropy of the mean distribution, less the mean entropy.
  at::Tensor mutual_information(const State& state) const;

 private:
  /// With the classes in dimension 1.
  Batch classes_second(const Batch& batch) const;

  SoftmaxUse use_;
  Slot total_;
  Slot bad_logits_;
  Slot bad_targets_;
  std::optional<Slot> marginals_;
};

/// The base of metrics that are the mean of an estimate from each batch's Gaussian kernels.
class DEVMETRICS_API KernelTestMetric : public NumericMetric {
 protected:
  using NumericMetric::NumericMetric;

  /// From (B, D) and (B, E) floats. Undefined leaves the batch out.
  virtual at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

  void check_samples(const Batch& batch, int64_t least, const char* advice) const;
  at::Tensor mean(const State& state) const {
    return state.sum(total_).div(state[State::kSamples]);
  }

 private:
  void accumulate(const Batch& batch, State& state) const final;

  Slot total_ = declare(StateSpec::sum("total"));
};

}  // namespace devmetrics::metrics::detail
