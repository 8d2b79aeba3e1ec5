#include "core/wrapper.h"

namespace devmetrics::detail {

Wrapper::Wrapper(Setup& setup) : Statistic(setup) {
  std::unique_ptr<Metric> blank = setup.parts().base_metric->clone();
  blank->reset();
  base_ = std::move(blank);
  TORCH_CHECK_VALUE(!base().traits.window, name(), ": base_metric is a ", base_->name(),
                    ", which cannot be wrapped; make the RunningWindow the outermost metric");
  TORCH_CHECK_VALUE(
      !base_layout().labels, name(), ": base_metric is a ", base_->name(),
      " with groups=None, which cannot be wrapped; declare the groups in its option groups");
}

at::DimVector Wrapper::units(const Batch& batch) const { return base().statistic->units(batch); }

State Wrapper::read_alone(const Batch& batch, c10::Device device) const {
  State scratch = WholeState::scratch(base().layout, device);
  Inside::accumulate(*base_, batch, scratch);
  return scratch;
}

at::Tensor Wrapper::base_value(State part) const {
  Inside::settle(*base_, part);
  return Inside::finish(*base_, part);
}

}  // namespace devmetrics::detail
