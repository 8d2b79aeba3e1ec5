#include <ATen/ops/stack.h>
#include "devmetrics/metrics/classes.h"
#include "ops/decisions.h"
#include "ops/option_checks.h"
#include "ops/sum.h"

namespace devmetrics::metrics {

CalibrationError::CalibrationError(const Options& options)
    : MetricOf("CalibrationError", options, detail::Labels::of(options), Needs::kScores) {
  TORCH_CHECK_VALUE(options.bins > 0 && options.bins <= 1000000, name(),
                    ": bins must be from 1 to a million, but is ", options.bins);
  accept_pieces();
  ops::index_named(name(), "norm", options.norm, std::array{"l1", "l2", "max"});
}

void CalibrationError::accumulate(const Batch& batch, State& state) const {
  const ops::LabelShape shape = agreed_shape(batch, state);
  const int64_t bins = options().bins;
  const ops::Targets targets(spec(), batch.y, shape.classes);
  const at::ScalarType real = ops::widest_float(state.device());
  const at::Tensor scores = batch.y_pred.is_floating_point() ? batch.y_pred : batch.y_pred.to(real);
  screen({scores.ne(scores), targets.bad, scores.lt(0).bitwise_or(scores.gt(1))}, state);

  const at::Tensor confidence = (shape.has_scores ? scores.amax(1) : scores).flatten().to(real);
  const at::Tensor is_right =
      shape.has_scores ? scores.argmax(1).eq(targets.labels) : targets.labels;
  const at::Tensor kept = targets.kept.flatten().to(real);
  const at::Tensor bin = confidence.mul(bins).to(at::kLong).clamp(0, bins - 1);
  const at::Tensor terms = at::stack({kept, confidence.mul(kept), kept.mul(is_right.flatten())});
  state.add(sums_, terms.new_zeros({3, bins}).scatter_add_(1, bin.expand_as(terms), terms));
  state.add(State::kSamples, targets.kept.sum());
}

at::Tensor CalibrationError::finish(const State& state) const {
  const at::Tensor sums = state.sum(sums_);
  const at::Tensor gaps = sums[1].sub(sums[2]).abs().div(sums[0].clamp_min(1));
  if (options().norm == "max") return gaps.max();
  return options().norm == "l1" ? detail::mean_of_defined(gaps, sums[0])
                                : detail::mean_of_defined(gaps.pow(2), sums[0]).sqrt();
}

}  // namespace devmetrics::metrics
