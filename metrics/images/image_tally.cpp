#include "metrics/images/image_tally.h"

#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "devmetrics/sample_metric.h"
#include "metrics/images/image_checks.h"

namespace devmetrics::ops {

using kernels::ImageScoring;
using kernels::ImageSum;

template <class Write>
void ImageTally::write_with(int64_t images, Write write) const {
  if (slots_.records) {
    delta_.extend(*slots_.ids, images);
    delta_.extend(*slots_.records, images);
  }
  delta_.write_with([&slots = slots_, ids = ids_, images,
                     write = std::move(write)](std::span<State* const> states) {
    const State& state = *states.front();
    const auto integer = [&](Slot slot) { return state[slot].mutable_data_ptr<int64_t>(); };
    kernels::ImageState pointers{.images = integer(State::kSamples),
                                 .total = state[slots.total].mutable_data_ptr<double>(),
                                 .weight = state[slots.weight].mutable_data_ptr<double>(),
                                 .not_finite = integer(slots.not_finite),
                                 .range_exceeded = integer(slots.range_exceeded),
                                 .infinite = slots.infinite ? integer(*slots.infinite) : nullptr,
                                 .records = nullptr};
    if (slots.records) {
      const at::Tensor new_ids = state[*slots.ids].slice(0, -images);
      ids.defined() ? new_ids.copy_(ids) : new_ids.fill_(detail::kNoId);
      pointers.records = state[*slots.records].slice(0, -images).mutable_data_ptr<double>();
    }
    write(pointers);
  });
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     std::span<const ImageSum> sums) const {
  if (needs_each_image()) return add(pair, scoring, to_tensor(sums, std::ssize(sums)));
  std::vector<double> records(slots_.records ? 3 * sums.size() : 0);
  kernels::BatchScore batch = kernels::BatchScore::empty();
  for (size_t i = 0; i < sums.size(); ++i)
    batch.add(scoring.score(sums[i], records.empty() ? nullptr : &records[3 * i]));
  if (batch.not_finite) throw_not_finite(pair.op, pair.y_pred, pair.y, pair.mask);
  write_with(std::ssize(sums), [=, records = std::move(records)](const kernels::ImageState& state) {
    std::ranges::copy(records, state.records);
    state.add(batch, scoring);
  });
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     const TileSums& sums) const {
  const int64_t images = pair.y.size(0);
  if (needs_each_image()) return add(pair, scoring, to_tensor(sums, images));
  write_with(images, [=](const kernels::ImageState& state) {
    sums.fold(images, {.scoring = scoring, .state = state});
  });
}

void ImageTally::add(const ImagePair& pair, const ImageScoring& scoring,
                     const at::Tensor& sums) const {
  if (needs_each_image() || !can_fuse(sums)) {
    const at::Tensor kept = of_kept_images(sums);
    if (kept.is_cpu() && !kept.select(1, kSum).isfinite().all().item<bool>()) {
      throw_not_finite(pair.op, weights_.cleaned(pair.y_pred), weights_.cleaned(pair.y), pair.mask);
    }
    return add_aten(scoring, kept);
  }
  if (!sums.is_cpu()) return add(pair, scoring, TileSums({sums.device(), pair.op}, sums));
  const at::Tensor dense = sums.contiguous();
  add(pair, scoring,
      std::span(static_cast<const ImageSum*>(dense.const_data_ptr()), dense.size(0)));
}

at::Tensor ImageTally::of_kept_images(const at::Tensor& sums) const {
  if (!weights_) return sums;
  at::Tensor kept = weights_.cleaned(sums);
  kept.select(1, kYMin).masked_fill_(weights_.kept.eq(0), HUGE_VAL);
  kept.select(1, kYMax).masked_fill_(weights_.kept.eq(0), -HUGE_VAL);
  return kept;
}

void ImageTally::add_aten(const ImageScoring& scoring, const at::Tensor& sums) const {
  const at::Tensor sum = sums.select(1, kSum);
  const at::Tensor terms = sums.select(1, kTerms);
  const at::Tensor counts = terms.gt(0);
  const at::Tensor scores = scores_of(sums, scoring);
  const at::Tensor totals = weights_.applied(scoring.pooled ? sum : scores);
  const at::Tensor weights =
      weights_.applied(scoring.pooled ? terms : counts.to(sums.scalar_type()));
  const at::Tensor span = sums.select(1, kYMax).max().sub(sums.select(1, kYMin).min());
  delta_.add_each(State::kSamples, counts);
  delta_.add_each(slots_.total, totals);
  delta_.add_each(slots_.weight, weights);
  delta_.add(slots_.not_finite, sum.isfinite().all().eq(0));
  delta_.add(slots_.range_exceeded, span.div(scoring.data_range).gt(ImageScoring::kSpanLimit));
  if (scoring.can_be_infinite()) {
    delta_.add(*slots_.infinite,
               (scoring.pooled ? totals.sum().eq(0) : sum.eq(0)).bitwise_and(counts).any());
  }
  if (!slots_.records) return;
  delta_.add(*slots_.ids,
             ids_.defined() ? ids_ : sum.new_full(sum.sizes(), detail::kNoId, at::kLong));
  delta_.add(*slots_.records, at::stack({scores, totals, weights}, 1));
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
