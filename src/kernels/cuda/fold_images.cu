#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kThreads = 256;

/// Adds up each `group` neighbouring threads' values, in a fixed order, for the first of them.
template <class Value>
__device__ __forceinline__ Value group_total(Value value, int group) {
  __shared__ Value values[kThreads];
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
__global__ void __launch_bounds__(kThreads)
    fold_kernel(const __grid_constant__ ImageFold fold, int group) {
  const int member = thread_index() % group;
  BatchScore batch = BatchScore::empty();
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
    if (fold.sums != nullptr) {
      fold.sums[image] = sum;
    } else {
      batch.add(fold.scoring.score(sum, fold.state.record_of(image)));
    }
  }
  if (fold.sums != nullptr) return;
  batch = group_total(batch, kThreads);
  if (thread_index() == 0) fold.state.add(batch, fold.scoring);
}

}  // namespace

Error fold_images(const ImageFold& fold, void* stream) {
  int group = 1;
  while (group < fold.tiles_per_image && 2 * group * fold.images <= kThreads) group *= 2;
  return launch(fold_kernel, 1, kThreads, stream, fold, group);
}

}  // namespace devmetrics::kernels::cuda
