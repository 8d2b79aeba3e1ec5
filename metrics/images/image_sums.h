#pragma once

#include <span>

#include "kernels/common/image_sum.h"
#include "metrics/images/image_pair.h"
#include "ops/device_launch.h"

// Sums as a tensor: a row for each image or channel, laid out as an ImageSum.
namespace devmetrics::ops {

enum SumColumn : uint8_t { kSum, kTerms, kYMin, kYMax, kSumColumns };

/// What a device kernel found, tile by tile. Tiles of one group are next to each other.
class TileSums {
 public:
  /// Launches the kernel.
  template <class Kernel, class Problem>
  TileSums(const DeviceLaunch& launch, Kernel kernel, const Problem& problem, int64_t tiles)
      : launch_(launch), memory_(launch.workspace<kernels::ImageSum>(tiles)), tiles_(tiles) {
    launch.run(kernel, problem, static_cast<kernels::ImageSum*>(memory_.mutable_data_ptr()));
  }

  /// Of sums that are complete already.
  TileSums(const DeviceLaunch& launch, const at::Tensor& sums)
      : launch_(launch), memory_(sums.contiguous()), tiles_(sums.size(0)) {}

  /// One more launch. `fold` says where to; this fills in where from.
  void fold(int64_t groups, kernels::ImageFold fold) const;

  c10::Device device() const { return memory_.device(); }
  const kernels::ImageSum* data() const {
    return static_cast<const kernels::ImageSum*>(memory_.const_data_ptr());
  }
  int64_t size() const { return tiles_; }

 private:
  DeviceLaunch launch_;
  at::Tensor memory_;
  int64_t tiles_;
};

/// From each form in which sums come.
at::Tensor to_tensor(std::span<const kernels::ImageSum> sums, int64_t groups);
at::Tensor to_tensor(const TileSums& sums, int64_t groups);
inline at::Tensor to_tensor(const at::Tensor& sums, int64_t /*groups*/) { return sums; }

/// The ATen form: adds up the last dimension of `terms`, where `mask` is not 0 if that is defined.
/// `y` has a target for each term, and the shape of the mask.
at::Tensor sums_aten(const at::Tensor& terms, const at::Tensor& mask, const at::Tensor& y);

/// Rows from their columns, of which all but the first may be single values.
at::Tensor stack_sums(const at::Tensor& sum, const at::Tensor& terms, const at::Tensor& y_min,
                      const at::Tensor& y_max);

at::Tensor least_of_rows(const at::Tensor& values);
at::Tensor greatest_of_rows(const at::Tensor& values);

}  // namespace devmetrics::ops
