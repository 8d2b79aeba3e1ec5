#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kThreads = 512;

/// Adds up each `group` neighbouring threads' values, in a fixed order, for the first of them.
__device__ ImageSum group_total(ImageSum value, int group) {
  __shared__ ImageSum values[kThreads];
  const int thread = thread_index();
  for (int distance = group / 2; distance > 0; distance /= 2) {
    // In each round the upper half of those left hands over. Rounds use different cells.
    const int member = thread % group;
    if (member >= distance && member < 2 * distance) values[thread] = value;
    __syncthreads();
    if (member < distance) value.add(values[thread + distance]);
  }
  if (group > 1) __syncthreads();
  return value;
}

/// One block, so that the state needs no atomics. Each image gets `group` threads.
__global__ void __launch_bounds__(kThreads) fold_kernel(const ImageFold fold, int group) {
  const int member = thread_index() % group;
  ImageSum scores = ImageSum::empty();
  for (int64_t first = 0; first < fold.images; first += kThreads / group) {
    const int64_t image = first + (thread_index() / group);
    const int64_t tiles = image < fold.images ? fold.tiles_per_image : 0;
    ImageSum sum = ImageSum::empty();
#pragma unroll 4
    for (int64_t tile = member; tile < tiles; tile += group) {
      sum.add(fold.tiles[(image * fold.tiles_per_image) + tile]);
    }
    sum = group_total(sum, group);
    if (member != 0 || tiles == 0) continue;
    // A score may be infinite, so NaN is what marks a bad image.
    scores.add({isfinite(sum.sum) ? fold.scoring.score(sum.sum) : NAN, sum.y_min, sum.y_max});
  }
  scores = group_total(scores, kThreads);
  if (thread_index() != 0) return;
  *fold.count += fold.images;
  *fold.total += scores.sum;
  if (isnan(scores.sum)) *fold.not_finite = 1;
  if (fold.scoring.exceeds_range(scores)) *fold.range_exceeded = 1;
}

}  // namespace

Error fold_images(const ImageFold& fold, void* stream) {
  int group = 1;
  while (group < fold.tiles_per_image && 2 * group * fold.images <= kThreads) group *= 2;
  return launch(fold_kernel, 1, kThreads, stream, fold, group);
}

}  // namespace devmetrics::kernels::cuda
