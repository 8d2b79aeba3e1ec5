#include "ops/image_tally.h"

#include <cmath>
#include <numbers>

#include "ops/image_checks.h"
#include "ops/sum.h"

namespace devmetrics::ops {

using kernels::ImageScoring;
using kernels::ImageSum;

void add_sums(const ImageTally& tally, const ScoredPair& pair, std::span<const ImageSum> sums) {
  ImageSum batch = ImageSum::empty();
  double total = 0;
  for (const ImageSum& image : sums) {
    if (!std::isfinite(image.sum)) throw_not_finite(pair.op, pair.y_pred, pair.y);
    batch.add(image);
    total += pair.scoring.score(image.sum);
  }
  *tally.images.mutable_data_ptr<int64_t>() += std::ssize(sums);
  *tally.total.mutable_data_ptr<double>() += total;
  if (pair.scoring.exceeds_range(batch)) *tally.range_exceeded.mutable_data_ptr<int64_t>() = 1;
}

void add_sums(const ImageTally& tally, const ScoredPair& pair, const DeviceLaunch& launch,
              const ImageSum* tiles, int64_t tiles_per_image) {
  launch.run(
      &kernels::DeviceKernels::fold_images,
      kernels::ImageFold{.tiles = tiles,
                         .images = pair.y.size(0),
                         .tiles_per_image = tiles_per_image,
                         .scoring = pair.scoring,
                         .count = tally.images.mutable_data_ptr<int64_t>(),
                         .total = tally.total.mutable_data_ptr<double>(),
                         .not_finite = tally.not_finite.mutable_data_ptr<int64_t>(),
                         .range_exceeded = tally.range_exceeded.mutable_data_ptr<int64_t>()});
}

void add_sums(const ImageTally& tally, const ScoredPair& pair, const at::Tensor& sums) {
  const ImageScoring& scoring = pair.scoring;
  const at::Tensor not_finite = sums.isfinite().all().eq(0);
  if (sums.is_cpu() && not_finite.item<bool>()) throw_not_finite(pair.op, pair.y_pred, pair.y);

  const at::Tensor means = sums.div(scoring.terms);
  const bool decibels = scoring.formula == ImageScoring::Formula::kDecibels;
  const at::Tensor total = (decibels ? means.log().mul(-10 / std::numbers::ln10) : means).sum();
  // As floats, since few ops take uint16 and an integer span could wrap.
  const at::Tensor y = pair.y.is_floating_point() ? pair.y : pair.y.to(sums.scalar_type());
  const at::Tensor span = y.max().to(sums.scalar_type()).sub(y.min());
  const at::Tensor exceeded = span.div(scoring.data_range).gt(ImageScoring::kSpanLimit);

  add_to_sum(tally.total, total);
  tally.images.add_(sums.size(0));
  tally.not_finite.bitwise_or_(not_finite);
  tally.range_exceeded.bitwise_or_(exceeded);
}

}  // namespace devmetrics::ops
