#include "devmetrics/metrics/ms_ssim.h"

#include "ops/conventions.h"
#include "ops/ms_ssim.h"

namespace devmetrics::metrics {

MS_SSIM::MS_SSIM(const Options& options)
    : MetricOf("MS_SSIM", ops::resolved("MS_SSIM", options)),
      op_(std::make_shared<ops::MsSsim>(ops::spec_of("MS_SSIM", this->options()))) {}

void MS_SSIM::check(const Batch& batch) const {
  ops::check_ms_ssim(op_->spec(), batch.y_pred, batch.y);
}

void MS_SSIM::accumulate(const Batch& batch, State& state) const {
  op_->add({op_->spec(), batch.y_pred, batch.y, {}}, tally(batch, state));
}

}  // namespace devmetrics::metrics
