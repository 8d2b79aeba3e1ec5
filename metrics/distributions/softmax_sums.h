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

/// A row as kernels::SoftmaxSum lays it out for each tile, of which the host has one. A kernel must
/// be able to read the inputs. It never waits.
at::Tensor softmax_tiles(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y);

/// What each row of logits adds. It is 0 for a row that is not kept.
struct SoftmaxRows {
  at::Tensor terms;
  at::Tensor kept;
  at::Tensor bad_logits;
  at::Tensor bad_targets;
  at::Tensor marginals;
};

/// It takes a weight for each row, or none. A row whose weight is 0 is never looked at.
SoftmaxRows softmax_rows(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                         const at::Tensor& weights);

}  // namespace devmetrics::ops
