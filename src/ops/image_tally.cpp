#include "ops/image_tally.h"

#include <ATen/ops/stack.h>

#include <cmath>
#include <numbers>

#include "ops/image_checks.h"
#include "ops/sum.h"

namespace devmetrics::ops {

using kernels::ImageScoring;
using kernels::ImageSum;

kernels::ImageState ImageTally::pointers() const {
  return {.images = images.mutable_data_ptr<int64_t>(),
          .total = total.mutable_data_ptr<double>(),
          .weight = weight.mutable_data_ptr<double>(),
          .not_finite = not_finite.mutable_data_ptr<int64_t>(),
          .range_exceeded = range_exceeded.mutable_data_ptr<int64_t>(),
          .infinite = infinite != nullptr ? infinite->mutable_data_ptr<int64_t>() : nullptr,
          .records = records.defined() ? records.mutable_data_ptr<double>() : nullptr};
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     std::span<const ImageSum> sums) const {
  const kernels::ImageState state = pointers();
  kernels::BatchScore batch = kernels::BatchScore::empty();
  for (int64_t i = 0; i < std::ssize(sums); ++i)
    batch.add(scoring.score(sums[i], state.record_of(i)));
  if (batch.not_finite) throw_not_finite(pair.op, pair.y_pred, pair.y);
  state.add(batch, scoring);
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     const TileSums& sums) const {
  sums.fold(pair.y.size(0), {.scoring = scoring, .state = pointers()});
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     const at::Tensor& sums) const {
  if (!can_fuse(sums)) {
    if (sums.is_cpu() && !sums.select(1, kSum).isfinite().all().item<bool>()) {
      throw_not_finite(pair.op, pair.y_pred, pair.y);
    }
    return add_aten(scoring, sums);
  }
  if (!sums.is_cpu()) return add(pair, scoring, TileSums({sums.device(), pair.op}, sums));
  const at::Tensor dense = sums.contiguous();
  add(pair, scoring,
      std::span(static_cast<const ImageSum*>(dense.const_data_ptr()), dense.size(0)));
}

void ImageTally::add_aten(const ImageScoring& scoring, const at::Tensor& sums) const {
  const at::Tensor sum = sums.select(1, kSum);
  const at::Tensor terms = sums.select(1, kTerms);
  const at::Tensor counts = terms.gt(0);
  const at::Tensor scores = scores_of(sums, scoring);
  const at::Tensor totals = scoring.pooled ? sum : scores;
  const at::Tensor weights = scoring.pooled ? terms : counts.to(sums.scalar_type());
  const at::Tensor span = sums.select(1, kYMax).max().sub(sums.select(1, kYMin).min());
  const at::Tensor exceeded = span.div(scoring.data_range).gt(ImageScoring::kSpanLimit);
  const at::Tensor spoilt = sum.isfinite().all().eq(0);
  const at::Tensor counted = counts.sum();
  const at::Tensor batch_total = totals.sum();
  const at::Tensor batch_weight = weights.sum();
  at::Tensor identical;
  if (scoring.can_be_infinite()) {
    identical = (scoring.pooled ? batch_total.eq(0) : sum.eq(0)).bitwise_and(counts).any();
  }
  if (records.defined()) records.copy_(at::stack({scores, totals, weights}, 1));

  add_to_sum(total, batch_total);
  add_to_sum(weight, batch_weight);
  images.add_(counted);
  not_finite.bitwise_or_(spoilt);
  range_exceeded.bitwise_or_(exceeded);
  if (identical.defined()) infinite->bitwise_or_(identical);
}

at::Tensor scores_of(const at::Tensor& sums, const ImageScoring& scoring) {
  const at::Tensor terms = sums.select(1, kTerms).detach();
  const at::Tensor means = sums.select(1, kSum).div(terms.clamp_min(1));
  return scoring.decibels ? decibels(means.masked_fill(terms.eq(0), 1), scoring.ceiling) : means;
}

at::Tensor decibels(const at::Tensor& error, double ceiling) {
  const double per_log = -10 / std::numbers::ln10;
  if (std::isinf(ceiling)) return error.log().mul(per_log);
  // The first clamp keeps the gradient finite where the error is 0; the second makes the cap exact.
  return error.clamp_min(std::exp(ceiling / per_log) / 2).log().mul(per_log).clamp_max(ceiling);
}

}  // namespace devmetrics::ops
