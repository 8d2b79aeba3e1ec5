#include "devmetrics/functional.h"

#include "metrics/images/block_ssim.h"
#include "metrics/images/conventions.h"
#include "metrics/images/functional/primitives.h"
#include "metrics/images/ms_ssim.h"
#include "metrics/images/psnr.h"
#include "ops/option_checks.h"
#include "ops/sum.h"
#include "ops/views.h"
#include "placement/devices.h"

namespace devmetrics::functional {
namespace {

using ops::ImagePair;

/// Checked and placed inputs, with their device current.
class Inputs {
 public:
  template <class Options, class Spec, class Check>
  Inputs(const Options& options, const Spec& spec, std::array<at::Tensor, 3> tensors, Check check)
      : pair_(placed(options, spec, std::move(tensors), check)),
        current_(pair_.y.is_cpu() || !placement::is_plain_memory(pair_.y)
                     ? std::nullopt
                     : std::optional(pair_.y.device())),
        is_double_(pair_.y_pred.scalar_type() == at::kDouble ||
                   pair_.y.scalar_type() == at::kDouble) {
    if (pair_.luma == ops::LumaKind::kNone || !pair_.needs_grad()) return;
    // The kernels read a luma but have no derivative of it, so autograd takes that step.
    const at::ScalarType dtype =
        pair_.fits_float() ? at::kFloat : ops::widest_float(pair_.y.device());
    pair_.y_pred = pair_.planes(pair_.y_pred, dtype);
    pair_.y = pair_.planes(pair_.y, dtype);
    pair_.luma = ops::LumaKind::kNone;
  }

  const ImagePair& pair() const { return pair_; }
  at::ScalarType result_dtype() const { return is_double_ ? at::kDouble : at::kFloat; }

 private:
  template <class Options, class Spec, class Check>
  static ImagePair placed(const Options& options, const Spec& spec,
                          std::array<at::Tensor, 3> tensors, Check check) {
    static const DeviceArbiter shared;
    auto& [y_pred, y, mask] = tensors;
    TORCH_CHECK_VALUE(!options.per_sample, spec.op,
                      ": per_sample is a metric's option; set reduction to 'none'");
    ops::check_dense(spec.op, "y_pred", y_pred);
    ops::check_dense(spec.op, "y", y);
    if (mask.defined()) ops::check_dense(spec.op, "mask", mask);
    check(spec, y_pred, y, mask);
    (options.arbiter ? *options.arbiter : shared).place_inputs(options.device, tensors);
    return {spec, y_pred, y, mask};
  }

  ImagePair pair_;
  c10::OptionalDeviceGuard current_;
  bool is_double_;
};

template <Primitive kWhich>
at::Tensor run(const ops::SsimSpec& spec, const ImagePair& pair,
               std::optional<at::ScalarType> dtype = std::nullopt) {
  const Encoded encoded = encode(spec, pair);
  return dispatch<kWhich>(
      pair.y_pred, pair.y, pair.mask.defined() ? std::optional(pair.mask) : std::nullopt,
      encoded.integers, encoded.reals, dtype.value_or(ops::widest_float(pair.y.device())));
}

/// `terms` is 0 for an image that is left out, whose score is then 0 too.
at::Tensor reduce(const Inputs& inputs, const at::Tensor& scores, const at::Tensor& terms,
                  Reduction reduction) {
  const bool masked = inputs.pair().mask.defined();
  at::Tensor result;
  if (reduction == Reduction::kNone) {
    result = masked ? scores.masked_fill(terms.eq(0), NAN) : scores;
  } else if (reduction == Reduction::kSum) {
    result = scores.sum();
  } else if (masked) {
    // With every mask empty the mean is NaN, but its gradient should not be.
    const at::Tensor counted = terms.ne(0).sum();
    result = scores.sum().div(counted.clamp_min(1)).masked_fill(counted.eq(0), NAN);
  } else {
    result = scores.mean();
  }
  return result.to(inputs.result_dtype());
}

}  // namespace

at::Tensor ssim(const at::Tensor& y_pred, const at::Tensor& y, const metrics::SSIMOptions& options,
                Reduction reduction, const at::Tensor& mask) {
  const ops::SsimSpec spec = ops::spec_of("ssim", ops::resolved("ssim", options));
  const Inputs inputs(options, spec, {y_pred, y, mask}, ops::check_ssim);
  // The usual loss is one op, so that no small launches come before or after its kernels.
  if (reduction == Reduction::kMean && !mask.defined() && spec.border != ops::Border::kBlocks)
    return run<Primitive::kSsimMean>(spec, inputs.pair(), inputs.result_dtype());
  const at::Tensor sums = spec.border == ops::Border::kBlocks
                              ? ops::block_ssim_sums(spec, inputs.pair())
                              : run<Primitive::kSsimSums>(spec, inputs.pair()).sum(1);
  return reduce(inputs, ops::scores_of(sums, {.data_range = inputs.pair().data_range}),
                sums.select(1, ops::kTerms), reduction);
}

at::Tensor ms_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                   const metrics::MSSSIMOptions& options, Reduction reduction) {
  return ms_ssim(y_pred, y, options, reduction, {});
}

at::Tensor ms_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                   const metrics::MSSSIMOptions& options, Reduction reduction,
                   const at::Tensor& mask) {
  const ops::MsSsimSpec spec = ops::spec_of("ms_ssim", ops::resolved("ms_ssim", options));
  const Inputs inputs(options, spec, {y_pred, y, mask}, ops::check_ms_ssim);
  const auto channel_sums = [](const ops::SsimSpec& scale, const ImagePair& pair) {
    return run<Primitive::kSsimSums>(scale, pair);
  };
  const auto [scores, terms] = ops::ms_ssim_scores(spec, inputs.pair(), channel_sums);
  return reduce(inputs, scores, terms, reduction);
}

at::Tensor psnr(const at::Tensor& y_pred, const at::Tensor& y, const metrics::PSNROptions& options,
                Reduction reduction, const at::Tensor& mask) {
  const ops::Psnr op(ops::spec_of("psnr", ops::resolved("psnr", options)));
  TORCH_CHECK_VALUE(!options.pooled || reduction == Reduction::kMean,
                    "psnr: pooled gives one score for the batch; leave reduction at 'mean'");
  const Inputs inputs(options, op.spec(), {y_pred, y, mask}, ops::check_psnr);
  if (!options.pooled && !y.unsafeGetTensorImpl()->has_symbolic_sizes_strides()) {
    if (const std::string doubt = ops::doubt_about_images(y.sizes()); !doubt.empty()) {
      TORCH_WARN("psnr: ", doubt);
    }
  }
  at::Tensor sums = run<Primitive::kSquaredError>({}, inputs.pair());
  if (options.pooled && y.sym_size(0) > 0) sums = sums.sum(0, /*keepdim=*/true);
  return reduce(inputs, ops::scores_of(sums, op.scoring(inputs.pair())),
                sums.select(1, ops::kTerms), reduction);
}

at::Tensor ssim_map(const at::Tensor& y_pred, const at::Tensor& y,
                    const metrics::SSIMOptions& options) {
  const ops::SsimSpec spec = ops::spec_of("ssim_map", ops::resolved("ssim_map", options));
  const Inputs inputs(options, spec, {y_pred, y, {}}, ops::check_ssim);
  if (spec.border == ops::Border::kBlocks)
    return ops::block_ssim_map(spec, inputs.pair()).to(inputs.result_dtype());
  return run<Primitive::kSsimMap>(spec, inputs.pair(), inputs.result_dtype());
}

Reduction detail::reduction_named(std::string_view name) {
  return ops::named<Reduction>("functional", "reduction", name, std::array{"mean", "sum", "none"});
}

}  // namespace devmetrics::functional
