#pragma once

#include "kernels/common/squared_error.h"
#include "kernels/common/ssim.h"

namespace devmetrics::kernels {

/// Turns the sums of each image's tiles into scores, and adds those into a metric's state.
struct ImageFold {
  const ImageSum* tiles;
  int64_t images;
  int64_t tiles_per_image;
  ImageScoring scoring;
  int64_t* count;
  double* total;
  int64_t* not_finite;
  int64_t* range_exceeded;
};

/// The kernels of one type of accelerator. Each is one launch on the current device, and returns
/// null or the text of its error. Pointers are the device's; `stream` is its native handle.
struct DeviceKernels {
  using Error = const char*;

  /// Fails if there is no code for the current device.
  Error (*probe)();
  bool (*is_capturing)(void* stream);

  int64_t (*ssim_tiles_per_image)(const SsimProblem& problem);
  Error (*ssim)(const SsimProblem& problem, ImageSum* tiles, void* stream);

  int64_t (*squared_error_tiles_per_image)(const SquaredErrorProblem& problem);
  Error (*squared_error)(const SquaredErrorProblem& problem, ImageSum* tiles, void* stream);

  Error (*fold_images)(const ImageFold& fold, void* stream);
};

}  // namespace devmetrics::kernels
