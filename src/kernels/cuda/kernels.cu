#include "kernels/cuda/kernels.h"
#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// Built for the same architectures as the real kernels.
__global__ void empty_kernel() {}

Error probe() {
  cudaFuncAttributes attributes{};
  return error_text(cudaFuncGetAttributes(&attributes, empty_kernel));
}

}  // namespace

const DeviceKernels& all_kernels() {
  static constexpr DeviceKernels kAll{
      .probe = probe,
      .ssim_spilled_bytes = ssim_spilled_bytes,
      .ssim_tiles_per_image = ssim_tiles_per_image,
      .ssim = ssim,
      .ssim_gradient = ssim_gradient,
      .halve = halve,
      .squared_error_tiles_per_image = squared_error_tiles_per_image,
      .squared_error = squared_error,
      .count_decisions = count_decisions,
      .pairwise_tiles = pairwise_tiles,
      .pairwise = pairwise,
      .softmax_tiles = softmax_tiles,
      .softmax = softmax,
      .fold_images = fold_images,
      .count_labels = count_labels,
      .take_sides = take_sides,
      .sum_probabilities = sum_probabilities,
      .sum_row_terms = sum_row_terms,
      .sum_values = sum_values,
      .fold_sums = fold_sums,
      .fold_scales = fold_scales,
      .score_rankings = score_rankings,
      .score_signals = score_signals,
      .edit_cells = edit_cells,
  };
  return kAll;
}

}  // namespace devmetrics::kernels::cuda
