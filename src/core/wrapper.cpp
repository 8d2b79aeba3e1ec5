#include "core/wrapper.h"

#include "core/metric_core.h"

namespace devmetrics::detail {

Wrapper::Wrapper(Setup& setup) : Statistic(setup) {
  std::unique_ptr<Metric> blank = setup.parts().base_metric->clone();
  blank->reset();
  base_ = std::move(blank);
  TORCH_CHECK_VALUE(!Inside::core(*base_).traits.window, name(), ": base_metric is a ",
                    base_->name(), ", which cannot be wrapped; put the window around the rest");
}

at::DimVector Wrapper::units(const Batch& batch) const {
  return Inside::core(*base_).statistic->units(batch);
}

const Layout& Wrapper::base_layout() const { return *Inside::core(*base_).layout; }

void Wrapper::declare_part(Setup& setup, const std::string& label) const {
  for (const StateSpec& spec : base_layout().specs) setup.declare_copy(label, spec);
}

void Wrapper::add_part(size_t part, const State& state, Delta& delta) const {
  delta.add_all(state, first_slot_of(part));
  delta.add(State::kSamples, state[State::kSamples]);
}

void Wrapper::read_part(size_t part, const Batch& batch, Delta& delta) const {
  State scratch = WholeState::scratch(Inside::core(*base_).layout, delta.device());
  Inside::accumulate(*base_, batch, scratch);
  add_part(part, scratch, delta);
}

State Wrapper::part_of(const State& state, size_t part) const {
  State own = WholeState::make(Inside::core(*base_).layout, state.device());
  for (size_t i = 0; i < base_layout().specs.size(); ++i)
    WholeState::add_slot(own, {i}, state, {first_slot_of(part).index + i});
  WholeState::keep(own);
  return own;
}

at::Tensor Wrapper::base_value(State part) const {
  Inside::settle(*base_, part);
  return Inside::finish(*base_, part);
}

}  // namespace devmetrics::detail
