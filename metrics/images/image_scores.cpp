#include "metrics/images/image_scores.h"

#include "metrics/images/block_ssim.h"
#include "metrics/images/conventions.h"

namespace devmetrics::builtin {

using detail::options_from;

namespace {

/// A mask of one dimension is for whole images.
at::Tensor pixel_mask(const Batch& batch) {
  return batch.mask.defined() && batch.mask.dim() != 1 ? batch.mask : at::Tensor();
}

}  // namespace

ImageScores::ImageScores(Setup& setup)
    : Statistic(setup),
      slots_{.total = *setup.slot_named("total"),
             .weight = *setup.slot_named("weight"),
             .not_finite = setup.declare(
                 StateSpec::fault("not_finite",
                                  "y_pred or y held NaN, infinity, or values so much larger than "
                                  "data_range that the score overflowed")),
             .range_exceeded =
                 setup.declare(StateSpec::warning("range_exceeded", ops::kRangeExceeded)),
             .ids = setup.slot_named("ids"),
             .records = setup.slot_named("records")} {
  accept_weights(setup, /*keeps_total=*/false);
  setup.traits().masks = true;
}

ops::ImageTally ImageScores::tally(const Batch& batch, Delta& delta) const {
  Batch of_images = batch;
  if (pixel_mask(batch).defined()) of_images.mask.reset();
  const at::Tensor ids =
      batch.ids.defined() ? arbiter().to(batch.ids, delta.device()) : at::Tensor();
  return {slots_, ids, weights_of(of_images, {&delta, 1}), delta};
}

void ImageScores::warn_of_infinity(Setup& setup) {
  slots_.infinite =
      setup.declare(StateSpec::warning("infinite",
                                       "y_pred equals y for an image, so its score is infinite; "
                                       "set ceiling to cap each image's decibels"));
}

at::Tensor ImageScores::mean(const State& state) const {
  return state.sum(slots_.total).div(state.sum(slots_.weight));
}

SsimScores::SsimScores(Setup& setup)
    : ImageScores(setup),
      op_(ops::spec_of("SSIM", options_from<metrics::SSIMOptions>(settings()))) {}

void SsimScores::check(const Batch& batch) const {
  ops::check_ssim(op_.spec(), batch.y_pred, batch.y, pixel_mask(batch));
}

void SsimScores::read(const Batch& batch, Delta& delta) const {
  const ops::ImagePair pair(op_.spec(), batch.y_pred, batch.y, pixel_mask(batch));
  if (op_.spec().border == ops::Border::kBlocks)
    return ops::add_block_ssim(op_.spec(), pair, tally(batch, delta));
  op_.add(pair, tally(batch, delta));
}

MsSsimScores::MsSsimScores(Setup& setup)
    : ImageScores(setup),
      op_(ops::spec_of("MS_SSIM", options_from<metrics::MSSSIMOptions>(settings()))) {}

void MsSsimScores::check(const Batch& batch) const {
  ops::check_ms_ssim(op_.spec(), batch.y_pred, batch.y, pixel_mask(batch));
}

void MsSsimScores::read(const Batch& batch, Delta& delta) const {
  op_.add({op_.spec(), batch.y_pred, batch.y, pixel_mask(batch)}, tally(batch, delta));
}

PsnrScores::PsnrScores(Setup& setup)
    : ImageScores(setup),
      op_(ops::spec_of("PSNR", options_from<metrics::PSNROptions>(settings()))) {
  warn_of_infinity(setup);
  setup.traits().sampling.most = op_.spec().ceiling;
}

void PsnrScores::check(const Batch& batch) const {
  ops::check_psnr(op_.spec(), batch.y_pred, batch.y, pixel_mask(batch));
}

void PsnrScores::read(const Batch& batch, Delta& delta) const {
  op_.add({op_.spec(), batch.y_pred, batch.y, pixel_mask(batch)}, tally(batch, delta));
  if (op_.spec().pooled) return;
  if (const std::string doubt = ops::doubt_about_images(batch.y.sizes()); !doubt.empty())
    warn_once(doubt);
}

at::Tensor PsnrScores::decibels(const State& state) const {
  return op_.spec().pooled ? ops::decibels(mean(state), op_.spec().ceiling) : mean(state);
}

}  // namespace devmetrics::builtin
