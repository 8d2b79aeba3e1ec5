#include "metrics/images/image_sums.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "ops/sum.h"

namespace devmetrics::ops {

using kernels::ImageSum;
static_assert(sizeof(ImageSum) == kSumColumns * sizeof(double));

void TileSums::fold(int64_t groups, kernels::ImageFold fold) const {
  fold.tiles = data();
  fold.images = groups;
  fold.tiles_per_image = tiles_ / groups;
  launch_.run(&kernels::DeviceKernels::fold_images, fold);
}

at::Tensor to_tensor(std::span<const ImageSum> sums, int64_t groups) {
  at::Tensor tensor = at::empty({groups, kSumColumns}, at::kDouble);
  std::ranges::copy(sums, static_cast<ImageSum*>(tensor.mutable_data_ptr()));
  return tensor;
}

at::Tensor to_tensor(const TileSums& sums, int64_t groups) {
  at::Tensor tensor =
      at::empty({groups, kSumColumns}, at::device(sums.device()).dtype(at::kDouble));
  sums.fold(groups, {.sums = static_cast<ImageSum*>(tensor.mutable_data_ptr())});
  return tensor;
}

at::Tensor sums_aten(const at::Tensor& terms, const at::Tensor& mask, const at::Tensor& y) {
  const at::ScalarType widest = widest_float(terms.device());
  const auto total = [&](const at::Tensor& values) {
    return values.sum(-1, /*keepdim=*/false, widest);
  };
  const at::Tensor targets = y.reshape({terms.size(0), -1});
  if (!mask.defined()) {
    const at::Tensor sum = total(terms);
    return stack_sums(sum, sum.new_full({}, terms.size(-1)), least_of_rows(targets),
                      greatest_of_rows(targets));
  }
  const at::Tensor kept = mask.ne(0).reshape(terms.sizes());
  return stack_sums(total(terms.where(kept, 0)), total(kept),
                    least_of_rows(targets.where(kept, HUGE_VAL)),
                    greatest_of_rows(targets.where(kept, -HUGE_VAL)));
}

// The lazy back end has max along a dimension, but would run min, amin and amax on the host.
at::Tensor greatest_of_rows(const at::Tensor& values) { return std::get<0>(values.max(1)); }
at::Tensor least_of_rows(const at::Tensor& values) { return greatest_of_rows(values.neg()).neg(); }

at::Tensor stack_sums(const at::Tensor& sum, const at::Tensor& terms, const at::Tensor& y_min,
                      const at::Tensor& y_max) {
  const auto column = [&](const at::Tensor& values) {
    return values.to(sum.scalar_type()).expand_as(sum);
  };
  return at::stack({sum, column(terms), column(y_min), column(y_max)}, -1);
}

}  // namespace devmetrics::ops
