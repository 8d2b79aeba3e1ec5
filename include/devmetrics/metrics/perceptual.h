#pragma once

#include <functional>

#include "devmetrics/definition.h"
#include "devmetrics/functional.h"

namespace devmetrics::detail {

/// What LPIPS::loss does, for a Metric with its definition.
DEVMETRICS_API at::Tensor perceptual_loss(const Metric& lpips, const at::Tensor& y_pred,
                                          const at::Tensor& y, functional::Reduction reduction);

}  // namespace devmetrics::detail

namespace devmetrics::metrics {

struct LPIPSOptions {
  std::string net = "alex";            ///< Or "vgg".
  std::optional<double> data_range{};  ///< Unset, 1 for floats and 255 for uint8.
  double data_min = 0;                 ///< The value of black.
  bool per_sample = false;
  /// Gives the weights when they are first needed: torchvision's "features.0.weight" and so on, and
  /// the "lin0.model.1.weight" and so on of LPIPS's authors. It is neither saved nor compared.
  std::function<std::map<std::string, at::Tensor>()> backbone{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("net", self.net);
    visit("data_range", self.data_range);
    visit("data_min", self.data_min);
    visit("per_sample", self.per_sample);
  }
};

/// Learned perceptual image patch similarity (Zhang et al., 2018), as the mean over images. Inputs
/// are (B, 3, H, W) or (B, 1, H, W).
class DEVMETRICS_API LPIPS final
    : public MetricOf<LPIPS, LPIPSOptions, detail::Defined<SampleMetric>> {
 public:
  explicit LPIPS(const Options& options = {});

  /// The score of one batch, which autograd records. It adds no data.
  at::Tensor loss(const at::Tensor& y_pred, const at::Tensor& y,
                  functional::Reduction reduction = functional::Reduction::kMean) const;
};

}  // namespace devmetrics::metrics
