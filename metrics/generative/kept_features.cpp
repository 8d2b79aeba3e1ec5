#include "metrics/generative/kept_features.h"

namespace devmetrics::builtin {

KeptFeatures::KeptFeatures(Setup& setup)
    : OfFeatures(setup),
      sides_{setup.declare(StateSpec::list("generated", at::kDouble, StateSpec::kFromFirstBatch)),
             setup.declare(StateSpec::list("real", at::kDouble, StateSpec::kFromFirstBatch))} {
  TORCH_CHECK_VALUE(find_option<int64_t>("subset_size").value_or(2) >= 2, name(),
                    ": subset_size must be at least 2, but is ", option<int64_t>("subset_size"));
  TORCH_CHECK_VALUE(std::isfinite(find_option<double>("coef").value_or(0)), name(),
                    ": coef must be finite, but is ", option<double>("coef"));
}

void KeptFeatures::read(const Batch& batch, Delta& delta) const {
  const std::array rows = features_of(batch, delta);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].defined()) continue;
    for (const Slot side : sides_) delta.shape(side, rows[i].size(1));
    delta.add(sides_[i], rows[i]);
    delta.count(State::kSamples, rows[i].size(0));
  }
}

std::array<at::Tensor, 2> KeptFeatures::rows(const State& state, int64_t least) const {
  for (size_t i = 0; i < sides_.size(); ++i) {
    const int64_t count = state[sides_[i]].defined() ? state[sides_[i]].size(0) : 0;
    if (count >= least) continue;
    throw NotComputableError(c10::str(name(), ": it needs ", least, " samples on each side, and ",
                                      kSideNames[i], " has had ", count,
                                      "; call update() with more"));
  }
  return {state[sides_[0]], state[sides_[1]]};
}

}  // namespace devmetrics::builtin
