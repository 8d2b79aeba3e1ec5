#pragma once

#include "kernels/common/view.h"

// Statistics of the softmax of each row of logits. p is the prediction's, and q the target's.
namespace devmetrics::kernels {

enum class SoftmaxStatistic : uint8_t {
  kNegativeLog,  ///< -log p of the target class.
  kEntropy,
  kKullbackLeibler,  ///< Of q from p.
  kJensenShannon,
};

/// A tile's row of sums starts with these. The sum of each class's probability may follow.
enum SoftmaxSum : uint8_t {
  kSoftmaxTotal,
  kSoftmaxRows,
  kBadLogits,
  kBadSoftmaxTargets,
  kMarginals
};

/// Views are (batch, class, ..., column), though labels have no class dimension.
struct SoftmaxProblem {
  View y_pred;
  View y;
  int64_t batch;
  int64_t columns;
  int64_t classes;
  SoftmaxStatistic statistic;
  bool sums_marginals;
  bool in_double;
  double ignored;              ///< The label to pass over; NaN for none.
  double* each_row = nullptr;  ///< On the host, it gives each row kMarginals sums of its own.

  DEVMETRICS_INLINE int64_t rows() const { return batch * columns; }
  DEVMETRICS_INLINE int64_t width() const { return kMarginals + (sums_marginals ? classes : 0); }
  DEVMETRICS_INLINE bool has_labels() const { return statistic == SoftmaxStatistic::kNegativeLog; }
  /// Whether `y` holds labels, if only to say which rows to pass over.
  DEVMETRICS_INLINE bool reads_labels() const { return has_labels() || ignored == ignored; }
  DEVMETRICS_INLINE bool compares() const {
    return statistic >= SoftmaxStatistic::kKullbackLeibler;
  }

  DEVMETRICS_INLINE bool classes_adjoin() const {
    return classes >= 32 && y_pred.strides[1] < y_pred.strides[kViewRank - 1];
  }

  /// So that there are at most `most` tiles, and their marginals stay far smaller than the logits.
  DEVMETRICS_INLINE int64_t tile_rows(int64_t most) const {
    return larger<int64_t>(ceil_div(rows(), most), sums_marginals ? 32 : 1);
  }
};

/// log((1 + r) / 2) for r from 0 to 1, by the series of atanh. It has no error to speak of near 1.
template <class T, class V>
DEVMETRICS_INLINE V log_of_midpoint(V r) {
  const V z = (r - T{1}) / (r + T{3});
  V series{};
  for (int k = sizeof(T) == sizeof(float) ? 7 : 16; k >= 0; --k)
    series = (series * (z * z)) + (T{2} / static_cast<T>((2 * k) + 1));
  return z * series;
}

/// One class's share of a row's statistic, from its log-probabilities. V is T or a vector of them.
template <class T, class V, class Exp>
DEVMETRICS_INLINE V softmax_term(SoftmaxStatistic statistic, V log_p, V log_q, Exp exp) {
  constexpr T kNever = -static_cast<T>(__builtin_inf());
  if (statistic == SoftmaxStatistic::kEntropy) return log_p == kNever ? V{} : -exp(log_p) * log_p;
  if (statistic == SoftmaxStatistic::kKullbackLeibler) {
    // p - q adds up to 0, and cancels the rounding of each row's normaliser.
    const V p = exp(log_p);
    const V q = exp(log_q);
    return log_q == kNever ? p : log_p == kNever ? -log_p : (q * (log_q - log_p)) + (p - q);
  }
  const V high = larger(log_p, log_q);
  const V gap = high == kNever ? V{} : smaller(log_p, log_q) - high;
  const V ratio = exp(gap);
  const V middle = log_of_midpoint<T>(ratio);
  return T{0.5} * exp(high) * ((gap == kNever ? V{} : ratio * (gap - middle)) - middle);
}

}  // namespace devmetrics::kernels
