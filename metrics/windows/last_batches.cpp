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
  const std::vector<StateSpec>& specs = base_layout().specs;
  for (const StateSpec& spec : specs) setup.declare_copy("incoming", spec);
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
  setup.traits() = base().traits;
  setup.traits().window = window_;
}

void LastBatches::check(const Batch& batch) const { detail::Inside::check(*base_metric(), batch); }

void LastBatches::read(const Batch& batch, Delta& delta) const {
  detail::add_incoming(read_alone(batch, delta.device()), delta);
}

State LastBatches::merged(const State& state) const {
  State merged = detail::WholeState::make(base().layout, state.device());
  for (size_t i = 0; i < base_layout().specs.size(); ++i)
    detail::WholeState::add_slot(merged, {i}, state, {first_slot_of(0).index + i});
  for (size_t done = 0; done < window_.ages; ++done) {
    for (size_t which = 0; which < window_.incoming.size(); ++which) {
      detail::WholeState::add_slot(merged, {window_.incoming[which] - first_slot_of(0).index},
                                   state, window_.slot(window_.ages - 1 - done, which));
    }
  }
  detail::WholeState::keep(merged);
  return merged;
}

at::Tensor LastBatches::value(const State& state) const {
  State all = merged(state);
  const at::Tensor samples = detail::samples_in(all);
  // The batches in the window may have had nothing but ignored samples.
  if (samples.is_cpu()) detail::require_samples(name(), samples.item<int64_t>() > 0);
  const at::Tensor value = base_value(std::move(all));
  return value.is_floating_point() ? value.masked_fill(samples.eq(0), NAN) : value;
}

}  // namespace devmetrics::builtin
