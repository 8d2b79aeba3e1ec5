#pragma once

#include "devmetrics/arbiter.h"
#include "devmetrics/options.h"

// An option left unset takes its value from `convention`. docs/images.md lists the conventions.
namespace devmetrics::metrics {

struct SSIMOptions {
  /// The span of possible values. Unset, it is 1 for floats and 255 for uint8.
  std::optional<double> data_range{};
  PerAxis<int64_t> kernel_size{};
  PerAxis<double> sigma = 1.5;
  double k1 = 0.01;
  double k2 = 0.03;
  std::optional<bool> gaussian{};  ///< Whether the window is Gaussian or uniform.
  int64_t ndims = 2;               ///< 2 for (B, C, H, W), 3 for (B, C, D, H, W).
  std::optional<std::string> convention{};
  std::optional<std::string> border{};  ///< "reflect", "valid" or "zero".
  std::optional<bool> sample_covariance{};
  std::optional<std::string> luma{};  ///< "none", "gray", "gray_rounded", "y" or "y_rounded".
  int64_t crop = 0;                   ///< Pixels removed from each side first.
  bool per_sample = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("convention", self.convention);
    visit("data_range", self.data_range);
    visit("kernel_size", self.kernel_size);
    visit("sigma", self.sigma);
    visit("gaussian", self.gaussian);
    visit("k1", self.k1);
    visit("k2", self.k2);
    visit("ndims", self.ndims);
    visit("border", self.border);
    visit("sample_covariance", self.sample_covariance);
    visit("luma", self.luma);
    visit("crop", self.crop);
    visit("per_sample", self.per_sample);
  }
};

/// SSIM's options, followed by the options for the scales. `border` applies to every scale but the
/// last, which uses `last_border`.
struct MSSSIMOptions {
  std::optional<double> data_range{};
  PerAxis<int64_t> kernel_size{};
  PerAxis<double> sigma = 1.5;
  double k1 = 0.01;
  double k2 = 0.03;
  std::optional<bool> gaussian{};
  int64_t ndims = 2;
  std::optional<std::string> convention{};
  std::optional<std::string> border{};
  std::optional<bool> sample_covariance{};
  std::optional<std::string> luma{};
  int64_t crop = 0;
  std::vector<double> weights{0.0448, 0.2856, 0.3001, 0.2363, 0.1333};  ///< Finest scale first.
  std::optional<std::string> last_border{};
  std::optional<std::string> odd_side{};  ///< "repeat", "zero" or "drop".
  std::optional<bool> per_channel{};      ///< Whether scales multiply before channels are averaged.
  bool per_sample = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    SSIMOptions::fields(self, visit);
    visit("weights", self.weights);
    visit("last_border", self.last_border);
    visit("odd_side", self.odd_side);
    visit("per_channel", self.per_channel);
  }
};

struct PSNROptions {
  std::optional<double> data_range{};
  std::optional<std::string> convention{};  ///< One of SSIM's, which sets only `luma`.
  std::optional<std::string> luma{};
  int64_t crop = 0;
  bool pooled = false;              ///< One MSE over all the pixels seen.
  std::optional<double> ceiling{};  ///< An upper limit on a score, in decibels.
  bool per_sample = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("convention", self.convention);
    visit("data_range", self.data_range);
    visit("luma", self.luma);
    visit("crop", self.crop);
    visit("pooled", self.pooled);
    visit("ceiling", self.ceiling);
    visit("per_sample", self.per_sample);
  }
};

}  // namespace devmetrics::metrics
