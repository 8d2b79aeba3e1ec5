#include <ATen/ops/tensor.h>

#include "devmetrics/metrics/fairness.h"
#include "ops/decisions.h"
#include "ops/sum.h"

namespace devmetrics::metrics::detail {

DisparityMetric::DisparityMetric(std::string name, Settings settings, const Placement& placement,
                                 const DisparityOptions& options, Needs needs)
    : LabelMetric(std::move(name), std::move(settings), placement, Labels::of(options), needs),
      groups_(arbiter().keep(at::tensor(options.groups, at::kLong))) {
  devmetrics::detail::check_group_list(this->name(), options.groups);
  accept_groups();
  accept_pieces();
  explain_nan("fewer than two of the groups have had samples");
}

void DisparityMetric::accumulate(const Batch& batch, State& state) const {
  const ops::LabelShape shape = agreed_shape(batch, state);
  const ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y);
  const at::Tensor groups = arbiter().replica(groups_, state.device());
  const at::Tensor is_member = arbiter()
                                   .to(batch.groups, state.device())
                                   .to(at::kLong)
                                   .unsqueeze(1)
                                   .eq(groups)
                                   .to(at::kLong);
  const at::Tensor tallies = tally(decisions, shape).mul(is_member.sum(1, /*keepdim=*/true));
  const at::Tensor& counts = state.shaped(counts_, {groups.size(0), tallies.size(1)});
  screen(decisions.faults, state);
  counts.index_add_(0, is_member.argmax(1), tallies);
  state.add(State::kSamples, tallies.select(1, -1).sum());
}

at::Tensor DisparityMetric::finish(const State& state) const {
  const at::Tensor counts = state[counts_].to(ops::widest_float(state.device()));
  const at::Tensor is_absent = counts.slice(1, -1).eq(0);
  const at::Tensor rates = counts.slice(1, 0, -1).div(counts.slice(1, -1));
  const at::Tensor gaps =
      rates.masked_fill(is_absent, 0).amax(0).sub(rates.masked_fill(is_absent, 1).amin(0));
  return gaps.max().masked_fill(is_absent.eq(0).sum().lt(2), NAN);
}

}  // namespace devmetrics::metrics::detail
