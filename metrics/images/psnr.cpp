#include "devmetrics/metrics/psnr.h"

#include "ops/image_checks.h"
#include "ops/psnr.h"

namespace devmetrics::metrics {

PSNR::PSNR(const Options& options) : ScalarMetric("PSNR", options) {
  ops::check_data_range(name(), options.data_range);
}

void PSNR::check(const Batch& batch) const {
  ops::check_psnr(batch.y_pred, batch.y, options().data_range);
}

void PSNR::accumulate(const Batch& batch, State& state) const {
  ops::add_psnr(batch.y_pred, batch.y, options().data_range, tally(state));
}

}  // namespace devmetrics::metrics
