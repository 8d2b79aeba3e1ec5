#pragma once

#include <mutex>

#include "devmetrics/definition.h"

namespace devmetrics::ops {

/// AlexNet or VGG-16, with LPIPS's heads. It loads its weights when it first runs, and copies them
/// to a device once.
class PerceptualNetwork {
 public:
  static constexpr std::array kNames{"alex", "vgg"};

  PerceptualNetwork(std::string op, std::string_view net,
                    std::function<detail::NamedTensors()> load, DeviceArbiter arbiter);

  /// The shortest side that leaves a pixel for the last layer.
  int64_t least_side() const { return is_vgg_ ? 16 : 31; }

  /// A float32 distance for each pair of images, whose values run from `least` over `range`.
  /// Autograd records it if it is on.
  at::Tensor distances(const at::Tensor& y_pred, const at::Tensor& y, double least,
                       double range) const;

 private:
  /// The scale and shift of each colour, and then each layer's weight, bias and head.
  using Weights = std::vector<at::Tensor>;

  Weights loaded() const;
  Weights weights_on(c10::Device device) const;

  std::string op_;
  bool is_vgg_;
  std::function<detail::NamedTensors()> load_;
  DeviceArbiter arbiter_;
  mutable std::mutex mutex_;
  // By device and stream, since only the stream that made a copy knows that it has arrived.
  mutable std::map<std::pair<std::string, int64_t>, Weights> copies_;
};

}  // namespace devmetrics::ops
