#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kFoldThreads = 256;

/// One block, so that the state needs no atomics. Each image gets `group` threads.
__global__ void __launch_bounds__(kFoldThreads, 1)
    fold_images_kernel(const __grid_constant__ ImageFold fold, int group) {
  const int member = thread_index() % group;
  BatchScore batch = BatchScore::empty();
  for (int64_t first = 0; first < fold.images; first += kFoldThreads / group) {
    const int64_t image = first + (thread_index() / group);
    const int64_t tiles = image < fold.images ? fold.tiles_per_image : 0;
    ImageSum sum = ImageSum::empty();
#pragma unroll 4
    for (int64_t tile = member; tile < tiles; tile += group) {
      sum.add(fold.tiles[(image * fold.tiles_per_image) + tile]);
    }
    sum = group_total<kFoldThreads>(sum, group);
    if (member != 0 || tiles == 0) continue;
    if (fold.sums != nullptr) {
      fold.sums[image] = sum;
    } else {
      batch.add(fold.scoring.score(sum, fold.state.record_of(image)));
    }
  }
  if (fold.sums != nullptr) return;
  batch = group_total<kFoldThreads>(batch);
  if (thread_index() == 0) fold.state.add(batch, fold.scoring);
}

}  // namespace

Error fold_images(const ImageFold& fold, void* stream) {
  int group = 1;
  while (group < fold.tiles_per_image && 2 * group * fold.images <= kFoldThreads) group *= 2;
  return launch<fold_images_kernel>(1, kFoldThreads, stream, fold, group);
}

}  // namespace devmetrics::kernels::cuda
