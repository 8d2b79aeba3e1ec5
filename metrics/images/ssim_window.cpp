#include "metrics/images/ssim_window.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace devmetrics::ops {
namespace {

template <class T>
std::array<T, 3> with_depth(std::span<const T> axes, T missing) {
  std::array<T, 3> all{missing, missing, missing};
  std::ranges::copy_backward(axes, all.end());
  return all;
}

std::vector<double> gaussian(int64_t size, double sigma) {
  std::vector<double> taps(size);
  const int64_t middle = size / 2;
  for (int64_t k = 0; k < size; ++k) {
    const double distance = static_cast<double>(k - middle) / sigma;
    taps[k] = std::exp(-0.5 * distance * distance);
  }
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= sum;
  return taps;
}

/// Taps that sum to 1 + e put a bias of e times the squared mean into every variance. So each tap
/// takes up what rounding its larger neighbour to float32 lost.
void round_to_unit_sum(std::vector<double>& taps) {
  if (taps.size() % 2 == 0) return;  // the box of 8, which needs no rounding
  const size_t middle = taps.size() / 2;
  double lost = 0;
  for (size_t step = 0; step <= middle; ++step) {
    const double copies = step == 0 ? 1 : 2;
    const double wanted = taps[middle + step] + (lost / copies);
    const double rounded = static_cast<float>(std::max(wanted, 0.0));
    lost = (wanted - rounded) * copies;
    taps[middle + step] = taps[middle - step] = rounded;
  }
}

}  // namespace

SsimWindow::SsimWindow(std::span<const int64_t> sizes, std::span<const double> sigmas)
    : sizes_(with_depth<int64_t>(sizes, 1)) {
  const std::array<double, 3> sigma = with_depth(sigmas, HUGE_VAL);  // an endless Gaussian is a box
  for (size_t axis = 0; axis < sizes_.size(); ++axis) {
    std::vector<double> taps = gaussian(sizes_[axis], sigma[axis]);
    doubles_.insert(doubles_.end(), taps.begin(), taps.end());
    round_to_unit_sum(taps);
    floats_.insert(floats_.end(), taps.begin(), taps.end());
  }
}

}  // namespace devmetrics::ops
