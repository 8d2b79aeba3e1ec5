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
  if (thread_index() != 0) return;
  if (fold.mean == nullptr) return fold.state.add(batch, fold.scoring);
  const double mean = batch.total / static_cast<double>(fold.images);
  if (fold.is_mean_double) {
    *static_cast<double*>(fold.mean) = mean;
  } else {
    *static_cast<float*>(fold.mean) = static_cast<float>(mean);
  }
}

/// A block for each image.
__global__ void __launch_bounds__(kFoldThreads, 1)
    fold_scales_kernel(const __grid_constant__ ScalesFold fold) {
  for (int64_t image = blockIdx.x; image < fold.images; image += gridDim.x) {
    ImageSum all = ImageSum::empty();
    for (int64_t which = 0; which < fold.products; ++which) {
      ImageSum product{1, 1, 0, 0};
#pragma unroll 1
      for (int i = 0; i < fold.count; ++i) {
        const ScalesFold::Scale& scale = fold.scales[i];
        const int64_t tiles = scale.tiles_per_image / fold.products;
        const ImageSum* own = scale.tiles + (((image * fold.products) + which) * tiles);
        ImageSum sum = ImageSum::empty();
        for (int64_t tile = thread_index(); tile < tiles; tile += kFoldThreads) sum.add(own[tile]);
        sum = group_total<kFoldThreads>(sum);
        if (i == 0) product = {1, 1, sum.y_min, sum.y_max};
        if (sum.terms == 0) product.terms = 0;
        const double mean = sum.sum / sum.terms;
        // A power of 0 would turn the NaN of a bad input into 1.
        product.sum *= scale.weight == 0 ? (0 * mean) + 1 : pow(larger(mean, 0.0), scale.weight);
      }
      if (product.terms == 0) product.sum = 0;
      all.add(product);
    }
    if (thread_index() == 0) {
      fold.sums[image] = {all.sum / larger(all.terms, 1.0), smaller(all.terms, 1.0), all.y_min,
                          all.y_max};
    }
  }
}

}  // namespace

Error fold_scales(const ScalesFold& fold, void* stream) {
  return launch<fold_scales_kernel>(fold.images, kFoldThreads, stream, fold);
}

Error fold_images(const ImageFold& fold, void* stream) {
  int group = 1;
  while (group < fold.tiles_per_image && 2 * group * fold.images <= kFoldThreads) group *= 2;
  return launch<fold_images_kernel>(1, kFoldThreads, stream, fold, group);
}

}  // namespace devmetrics::kernels::cuda
