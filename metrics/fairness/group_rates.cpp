#include "metrics/fairness/group_rates.h"

#include "ops/sum.h"

namespace devmetrics::builtin {

GroupRates::GroupRates(Setup& setup, Needs needs, Tally tally)
    : Labelled(setup, needs),
      tally_(tally),
      groups_(*this),
      counts_(setup.declare(StateSpec::count("counts", StateSpec::kFromFirstBatch))),
      weighted_counts_(setup.declare(as_optional(StateSpec::sum("weighted_counts")))) {
  accept_weights(setup, /*keeps_total=*/false);
  setup.traits().partitions = false;
  setup.traits().groups = true;
  setup.traits().pieces = true;
  setup.traits().why_nan = "fewer than two of the groups have had samples";
}

void GroupRates::read(const Batch& given, Delta& delta) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, delta);
  ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y);
  const at::Tensor places =
      groups_.places_of(arbiter().to(batch.groups, delta.device()).to(at::kLong));
  const Weights weights(batch, units(batch), places.ge(0).bitwise_and_(places.lt(groups_.size())));
  if (weights.bad.defined()) delta.screen(weighting().bad, weights.bad);
  const at::Tensor is_listed = weights.kept.unsqueeze(1);
  for (at::Tensor& fault : decisions.faults) {
    if (fault.defined()) fault = fault.reshape({fault.size(0), -1}).logical_and(is_listed);
  }
  screen(decisions.faults, {&delta, 1});
  const at::Tensor tallies = tally_(decisions, shape).mul(is_listed);
  const at::Tensor terms = weights.values.defined() ? weights.applied(tallies) : tallies;
  const at::DimVector sizes{groups_.size(), tallies.size(1)};
  delta.shape(counts_, sizes);
  delta.add(weights.values.defined() ? weighted_counts_ : counts_,
            terms.new_zeros(sizes).index_add_(0, places.clamp(0, groups_.size() - 1), terms));
  delta.add(State::kSamples, tallies.select(1, -1).sum());
}

at::Tensor GroupRates::largest_gap(const State& state) const {
  at::Tensor counts = state[counts_].to(ops::widest_float(state.device()));
  if (state[weighted_counts_].defined()) counts = counts.add(state.sum(weighted_counts_));
  const at::Tensor is_absent = counts.slice(1, -1).eq(0);
  const at::Tensor rates = counts.slice(1, 0, -1).div(counts.slice(1, -1));
  const at::Tensor gaps =
      rates.masked_fill(is_absent, 0).amax(0).sub(rates.masked_fill(is_absent, 1).amin(0));
  return gaps.max().masked_fill(is_absent.eq(0).sum().lt(2), NAN);
}

}  // namespace devmetrics::builtin
