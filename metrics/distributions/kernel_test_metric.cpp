#include "devmetrics/metrics/kernel_test_metric.h"
#include "ops/views.h"

namespace devmetrics::metrics::detail {

void KernelTestMetric::check_samples(const Batch& batch, int64_t least, const char* advice) const {
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(
      batch.y_pred.dim() >= 2 && batch.y.dim() >= 2 && batch.y_pred.size(0) == batch.y.size(0),
      name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
      "; give both as (B, features, ...)");
  TORCH_CHECK_VALUE(batch.y.size(0) == 0 || batch.y.size(0) >= least, name(), ": the batch has ",
                    batch.y.size(0), " samples, but needs at least ", least, "; ", advice);
}

void KernelTestMetric::accumulate(const Batch& batch, State& state) const {
  screen_inputs(batch, state);
  const at::Tensor estimate =
      of_batch(widened(batch.y_pred).flatten(1), widened(batch.y).flatten(1));
  if (!estimate.defined()) return;
  state.screen(fault_slot(), estimate.isfinite().eq(0));
  state.add(total_, estimate);
  state[State::kSamples].add_(1);
}

}  // namespace devmetrics::metrics::detail
