#include "devmetrics/metrics/ssim.h"

#include "ops/conventions.h"
#include "ops/ssim.h"

namespace devmetrics::metrics {

SSIM::SSIM(const Options& options)
    : MetricOf("SSIM", ops::resolved("SSIM", options)),
      op_(std::make_shared<ops::Ssim>(ops::spec_of("SSIM", this->options()))) {
  accept_masks();
}

void SSIM::check(const Batch& batch) const {
  ops::check_ssim(op_->spec(), batch.y_pred, batch.y, batch.mask);
}

void SSIM::accumulate(const Batch& batch, State& state) const {
  op_->add({op_->spec(), batch.y_pred, batch.y, batch.mask}, tally(batch, state));
}

}  // namespace devmetrics::metrics
