#include "devmetrics/metrics/psnr.h"

#include "ops/conventions.h"
#include "ops/psnr.h"

namespace devmetrics::metrics {

PSNR::PSNR(const Options& options)
    : MetricOf("PSNR", ops::resolved("PSNR", options)),
      infinite_(declare(StateSpec::warning("infinite",
                                           "y_pred equals y for an image, so its score is "
                                           "infinite; set ceiling to cap each image's decibels"))),
      op_(std::make_shared<ops::Psnr>(ops::spec_of("PSNR", this->options()))) {
  accept_masks();
}

void PSNR::check(const Batch& batch) const {
  ops::check_psnr(op_->spec(), batch.y_pred, batch.y, batch.mask);
}

void PSNR::accumulate(const Batch& batch, State& state) const {
  ops::ImageTally into = tally(batch, state);
  into.infinite = &state[infinite_];
  op_->add({op_->spec(), batch.y_pred, batch.y, batch.mask}, into);
}

at::Tensor PSNR::finish(const State& state) const {
  const at::Tensor mean = ImageMetric::finish(state);
  return options().pooled ? ops::decibels(mean, op_->spec().ceiling) : mean;
}

}  // namespace devmetrics::metrics
