#pragma once

#include "devmetrics/metric.h"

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

}  // namespace devmetrics::metrics::detail
