#include "devmetrics/metrics/ssim.h"

#include "ops/ssim.h"

namespace devmetrics::metrics {
namespace {

template <class T>
void spell_out(const char* name, PerAxis<T>& option, int64_t ndims) {
  if (option.shared) option = PerAxis<T>(std::vector<T>(ndims, option.values.front()));
  TORCH_CHECK_VALUE(std::ssize(option.values) == ndims, "SSIM: ", name, " has ",
                    option.values.size(), " values, but ndims is ", ndims,
                    "; give one number, or one for each axis");
}

/// So that a kernel_size of 11 and one of (11, 11) are the same setting.
SSIMOptions spelt_out(SSIMOptions options) {
  TORCH_CHECK_VALUE(options.ndims == 2 || options.ndims == 3, "SSIM: ndims must be 2 or 3, but is ",
                    options.ndims);
  spell_out("kernel_size", options.kernel_size, options.ndims);
  spell_out("sigma", options.sigma, options.ndims);
  return options;
}

ops::SsimSpec spec_of(const SSIMOptions& options) {
  return {.op = "SSIM",
          .data_range = options.data_range,
          .kernel_size = options.kernel_size.values,
          .sigma = options.sigma.values,
          .gaussian = options.gaussian,
          .k1 = options.k1,
          .k2 = options.k2};
}

}  // namespace

SSIM::SSIM(const Options& options)
    : ScalarMetric("SSIM", spelt_out(options)),
      op_(std::make_shared<ops::Ssim>(spec_of(this->options()), arbiter())) {}

void SSIM::check(const Batch& batch) const { op_->check(batch.y_pred, batch.y); }

void SSIM::accumulate(const Batch& batch, State& state) const {
  op_->add(batch.y_pred, batch.y, tally(state));
}

}  // namespace devmetrics::metrics
