#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/common/ssim.h"
#include "ops/image_tally.h"
#include "ops/ssim_window.h"

namespace devmetrics::ops {

struct SsimSpec {
  std::string op;  ///< Starts each message.
  std::optional<double> data_range;
  std::vector<int64_t> kernel_size;  ///< One for each spatial axis.
  std::vector<double> sigma;
  bool gaussian;
  double k1;
  double k2;
};

class Ssim {
 public:
  /// Throws if the spec is bad.
  Ssim(SsimSpec spec, const DeviceArbiter& arbiter);

  void check(const at::Tensor& y_pred, const at::Tensor& y) const;

  /// Scores a checked, non-empty pair on one device.
  void add(const at::Tensor& y_pred, const at::Tensor& y, const ImageTally& tally) const;

 private:
  /// Everything but the views and the taps.
  kernels::SsimProblem describe(const at::Tensor& y_pred, const at::Tensor& y) const;
  std::vector<kernels::ImageSum> run_on_cpu(kernels::SsimProblem problem) const;

  SsimSpec spec_;
  SsimWindow window_;
};

}  // namespace devmetrics::ops
