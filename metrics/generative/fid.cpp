#include "core/encoding.h"
#include "devmetrics/metrics/generative.h"
#include "ops/frechet.h"
#include "ops/memory.h"
#include "ops/moments.h"

namespace devmetrics::metrics {

FID::FID(const Options& options) : MetricOf("FID", options) {
  detail::check_feature_count(name(), options);
  take(Inputs::kOptionalY);
  finish_on_host();
}

void FID::check(const Batch& batch) const {
  if (options().feature_extractor) return;
  detail::features_of(name(), options(), "y_pred", batch.y_pred);
  if (batch.y.defined()) detail::features_of(name(), options(), "y", batch.y);
}

void FID::accumulate(const Batch& batch, State& state) const {
  const auto features = [&](const char* argument, const at::Tensor& input) {
    if (!input.defined() || input.numel() == 0) return at::Tensor();
    at::Tensor rows = detail::features_of(name(), options(), argument, input);
    const int64_t size = rows.size(1) + 1;
    ops::check_state_fits(name(), 2 * std::pow(static_cast<double>(size), 2), "use fewer features");
    for (const Slot slot : {generated_, real_}) state.shaped(slot, {size, size});
    return rows;
  };
  const Batch rows{features("y_pred", batch.y_pred), features("y", batch.y)};
  TORCH_CHECK_VALUE(
      !rows.y_pred.defined() || !rows.y.defined() || rows.y_pred.size(1) == rows.y.size(1), name(),
      ": y_pred's features have shape ", rows.y_pred.sizes(), " and y's ", rows.y.sizes(),
      "; give both the same number");
  screen_inputs(rows, state);
  std::vector<std::function<void()>> writes;
  int64_t samples = 0;
  for (const auto& [slot, side] : {std::pair(generated_, &rows.y_pred), {real_, &rows.y}}) {
    if (!side->defined()) continue;
    writes.push_back(ops::prepare_rows(state[slot], *side));
    samples += side->size(0);
  }
  for (const auto& write : writes) write();
  state[State::kSamples].add_(samples);
}

at::Tensor FID::finish(const State& state) const {
  for (const auto& [slot, side] : {std::pair(generated_, "y_pred"), {real_, "y"}}) {
    if (state[slot][0][0].item<double>() >= 2) continue;
    throw NotComputableError(c10::str(name(), ": a covariance needs 2 samples, and ", side,
                                      " has had fewer; call update() with more"));
  }
  return state[real_].new_full({}, ops::frechet_distance(state[generated_], state[real_]));
}

FID& FID::update_reference(const at::Tensor& y) {
  return update(y.defined() && y.dim() > 0 ? y.slice(0, 0, 0) : y, y);
}

FID FID::reference(const Ranks& ranks) const {
  StateDict dict = state_dict(ranks);
  StateDict::Tensors& whole = dict.shared_state;
  if (!whole.contains("real") || whole["real"][0][0].item<double>() == 0)
    throw NotComputableError(name() + ": there are no real samples; call update_reference() first");
  whole["generated"].zero_();
  whole["samples"].copy_(whole["real"][0][0]);
  dict.checksum = checksum_of(dict);
  return clone().load_state_dict(std::move(dict));
}

}  // namespace devmetrics::metrics
