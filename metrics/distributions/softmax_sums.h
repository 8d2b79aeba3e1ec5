#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

#include "kernels/common/softmax.h"

namespace devmetrics::ops {

struct SoftmaxSpec {
  std::string_view op;
  kernels::SoftmaxStatistic statistic;
  bool sums_marginals = false;
  std::optional<int64_t> ignore_index{};

  bool compares() const { return statistic >= kernels::SoftmaxStatistic::kKullbackLeibler; }
  bool uses_y() const { return statistic != kernels::SoftmaxStatistic::kEntropy || ignore_index; }
};

/// Logits are (B, C, ...). `y` is their labels, or other logits, or unused.
void check_logits(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y);

/// A vector as kernels::SoftmaxSum lays it out, on the inputs' device. It never waits.
at::Tensor softmax_sums(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y);

/// The same in tensor ops, with a weight for each row, or none. A row whose weight is 0 is never
/// looked at. It sets `kept` to the rows that count.
at::Tensor softmax_sums_aten(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                             const at::Tensor& weights, at::Tensor& kept);

}  // namespace devmetrics::ops
