#include "devmetrics/metrics/ms_ssim.h"
#include "devmetrics/metrics/psnr.h"
#include "devmetrics/metrics/ssim.h"
#include "metrics/images/conventions.h"

// Their options() have been resolved, as their settings have.
namespace devmetrics::metrics {

SSIM::SSIM(const Options& options) : MetricOf("SSIM", ops::resolved("SSIM", options)) {}
MS_SSIM::MS_SSIM(const Options& options) : MetricOf("MS_SSIM", ops::resolved("MS_SSIM", options)) {}
PSNR::PSNR(const Options& options) : MetricOf("PSNR", ops::resolved("PSNR", options)) {}

}  // namespace devmetrics::metrics
