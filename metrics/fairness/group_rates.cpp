#include "metrics/fairness/group_rates.h"

#include <ATen/ops/tensor.h>

#include "metrics/fairness/subgroups.h"
#include "ops/sum.h"

namespace devmetrics::builtin {

GroupRates::GroupRates(Setup& setup, Needs needs, Tally tally)
    : Labelled(setup, needs),
      tally_(tally),
      groups_(arbiter().keep(at::tensor(listed_groups(*this), at::kLong))),
      counts_(setup.declare(StateSpec::count("counts", StateSpec::kFromFirstBatch))) {
  setup.traits().groups = true;
  setup.traits().pieces = true;
  setup.traits().why_nan = "fewer than two of the groups have had samples";
}

void GroupRates::read(const Batch& batch, Delta& delta) const {
  const ops::LabelShape shape = agreed_shape(batch, delta);
  ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y);
  const at::Tensor groups = arbiter().replica(groups_, delta.device());
  const at::Tensor labels = arbiter().to(batch.groups, delta.device()).to(at::kLong);
  const auto [is_listed, places] = labels.unsqueeze(1).eq(groups).max(1, /*keepdim=*/true);
  for (at::Tensor& fault : decisions.faults) {
    if (fault.defined()) fault = fault.reshape({fault.size(0), -1}).logical_and(is_listed);
  }
  screen(decisions.faults, {&delta, 1});
  const at::Tensor tallies = tally_(decisions, shape).mul(is_listed);
  const at::Tensor counts =
      tallies.new_zeros({groups.size(0), tallies.size(1)}).index_add_(0, places.flatten(), tallies);
  delta.add(counts_, counts);
  delta.add(State::kSamples, counts.select(1, -1).sum());
}

at::Tensor GroupRates::largest_gap(const State& state) const {
  const at::Tensor counts = state[counts_].to(ops::widest_float(state.device()));
  const at::Tensor is_absent = counts.slice(1, -1).eq(0);
  const at::Tensor rates = counts.slice(1, 0, -1).div(counts.slice(1, -1));
  const at::Tensor gaps =
      rates.masked_fill(is_absent, 0).amax(0).sub(rates.masked_fill(is_absent, 1).amin(0));
  return gaps.max().masked_fill(is_absent.eq(0).sum().lt(2), NAN);
}

}  // namespace devmetrics::builtin
