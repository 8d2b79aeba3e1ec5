#include "devmetrics/metrics/softmax_metric.h"
#include "ops/softmax.h"

namespace devmetrics::metrics::detail {

SoftmaxMetric::SoftmaxMetric(std::string name, Settings settings, const Placement& placement,
                             const SoftmaxUse& use)
    : Metric(std::move(name), std::move(settings), placement),
      use_(use),
      total_(declare(StateSpec::sum("total"))),
      bad_logits_(declare(StateSpec::fault(
          "bad_logits", "y_pred holds NaN, +infinity, or a row that is -infinity throughout"))),
      bad_targets_(declare(StateSpec::fault(
          "bad_targets", use.statistic == kernels::SoftmaxStatistic::kNegativeLog
                             ? "y holds NaN, infinity or another value that is not a class; set "
                               "ignore_index to pass over padding"
                             : "y holds NaN, +infinity, or a row that is -infinity throughout"))) {
  TORCH_CHECK_VALUE(use.class_dim == 1 || use.class_dim == -1, this->name(),
                    ": class_dim must be 1 or -1, but is ", use.class_dim);
  if (use.statistic == kernels::SoftmaxStatistic::kEntropy) take(Inputs::kOptionalY);
  if (use.sums_marginals)
    marginals_ = declare(StateSpec::sum("marginals", StateSpec::kFromFirstBatch));
}

Batch SoftmaxMetric::classes_second(const Batch& batch) const {
  if (use_.class_dim == 1 || batch.y_pred.dim() < 3) return batch;
  const bool has_logits =
      use_.statistic >= kernels::SoftmaxStatistic::kKullbackLeibler && batch.y.dim() > 2;
  return {batch.y_pred.movedim(-1, 1), has_logits ? batch.y.movedim(-1, 1) : batch.y};
}

void SoftmaxMetric::check(const Batch& batch) const {
  const Batch given = classes_second(batch);
  ops::check_logits({name(), use_.statistic}, given.y_pred, given.y);
}

void SoftmaxMetric::accumulate(const Batch& batch, State& state) const {
  if (batch.y_pred.size(0) == 0) return;  // an unused y made the batch look full
  const Batch given = classes_second(batch);
  if (marginals_) state.shaped(*marginals_, {given.y_pred.size(1)});
  const at::Tensor sums = ops::softmax_sums(
      {name(), use_.statistic, use_.sums_marginals, use_.ignore_index}, given.y_pred, given.y);
  state.screen(bad_logits_, sums[kernels::kBadLogits].gt(0));
  state.screen(bad_targets_, sums[kernels::kBadSoftmaxTargets].gt(0));
  state.add(total_, sums[kernels::kSoftmaxTotal]);
  state.add(State::kSamples, sums[kernels::kSoftmaxRows].to(at::kLong));
  if (marginals_) state.add(*marginals_, sums.slice(0, kernels::kMarginals));
}

at::Tensor SoftmaxMetric::finish(const State& state) const {
  return state.sum(total_).div(state[State::kSamples]).clamp_min(0);
}

at::Tensor SoftmaxMetric::mutual_information(const State& state) const {
  const at::Tensor mean = state.sum(*marginals_).div(state[State::kSamples]);
  return mean.xlogy(mean).sum().add(SoftmaxMetric::finish(state)).neg().clamp_min(0);
}

}  // namespace devmetrics::metrics::detail
