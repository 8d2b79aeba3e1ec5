#include "metrics/windows/last_batches.h"

#include "core/computing.h"

namespace devmetrics::builtin {
namespace {

constexpr int64_t kLongestWindow = 10'000;

}  // namespace

LastBatches::LastBatches(Setup& setup) : Wrapper(setup) {
  const auto n = option<int64_t>("n");
  TORCH_CHECK_VALUE(n <= kLongestWindow, name(), ": n must be at most ", kLongestWindow,
                    ", but is ", n, "; for a longer stretch, use the metric itself and reset it");
  // Flags and agreed values stay in this part, and so hold until a reset.
  declare_part(setup, "incoming");
  const std::vector<StateSpec>& specs = base_layout().specs;
  window_ = {.incoming = {}, .first = first_slot_of(1).index, .ages = static_cast<size_t>(n)};
  for (size_t i = 0; i < specs.size(); ++i) {
    if (detail::holds_data(specs[i].kind)) window_.incoming.push_back(first_slot_of(0).index + i);
  }
  for (int64_t age = 0; age < n; ++age) {
    for (StateSpec spec : specs) {
      spec.is_optional = true;  // so that after a reset, no age keeps an old shape
      if (detail::holds_data(spec.kind)) setup.declare_copy(std::to_string(age), spec);
    }
  }
  setup.traits() = detail::Inside::core(*base_metric()).traits;
  setup.traits().window = window_;
}

void LastBatches::check(const Batch& batch) const { detail::Inside::check(*base_metric(), batch); }

std::vector<State> LastBatches::parts(const State& state) const {
  State merged = part_of(state, 0);
  for (size_t done = 0; done < window_.ages; ++done) {
    for (size_t which = 0; which < window_.incoming.size(); ++which) {
      detail::WholeState::add_slot(merged, {window_.incoming[which] - first_slot_of(0).index},
                                   state, window_.slot(window_.ages - 1 - done, which));
    }
  }
  detail::WholeState::keep(merged);
  return {std::move(merged)};
}

at::Tensor LastBatches::value(const State& state) const {
  State merged = std::move(parts(state).front());
  const at::Tensor samples = merged[State::kSamples];
  // The batches in the window may have had nothing but ignored samples.
  if (samples.is_cpu()) detail::require_samples(name(), samples.item<int64_t>() > 0);
  const at::Tensor value = base_value(std::move(merged));
  return value.is_floating_point() ? value.masked_fill(samples.eq(0), NAN) : value;
}

}  // namespace devmetrics::builtin
