#pragma once

#include "metrics/common/defining.h"
#include "metrics/distributions/softmax_sums.h"

namespace devmetrics::builtin {

using kernels::SoftmaxStatistic;

/// The sum of a statistic of each row's softmax, and perhaps of each class's probability.
class Softmaxes : public Fanned<> {
 public:
  Softmaxes(Setup& setup, SoftmaxStatistic statistic, bool sums_marginals = false);

  void check(const Batch& batch) const override;
  at::DimVector units(const Batch& batch) const override;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;

  at::Tensor total(const State& state) const { return state.sum(total_); }
  at::Tensor mean(const State& state) const;

  /// The entropy of the mean distribution, less the mean entropy.
  at::Tensor mutual_information(const State& state) const;

 private:
  void add_sums(const at::Tensor& tiles, std::span<Delta> deltas) const;
  void add_rows(const ops::SoftmaxRows& rows, const Weights& weights,
                std::span<Delta> deltas) const;
  ops::SoftmaxSpec spec_for(const Batch& batch) const;

  /// With the classes in dimension 1. Without `for_values`, only its shapes are right.
  Batch classes_second(const Batch& batch, bool for_values = false) const;

  ops::SoftmaxSpec spec_;
  int64_t class_dim_;
  bool takes_binary_;  // the logit of class 1, in the shape of y
  Slot total_;
  Slot bad_logits_;
  Slot bad_targets_;
  std::optional<Slot> marginals_;
};

}  // namespace devmetrics::builtin
