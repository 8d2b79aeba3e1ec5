#include "metrics/images/conventions.h"
#include "metrics/images/image_scores.h"

namespace devmetrics::builtin {
namespace {

/// The functions take these structs too, so they are written by hand and the options follow.
template <class Options>
OptionSet fields_of(const char* type) {
  OptionSet set{type};
  const Options defaults;
  Options::fields(defaults, [&]<class T>(const char* name, const T& value) {
    using Type = Option::Type;
    const auto is = [&]<class Plain>(const Plain& /*of this type*/) {
      return std::is_same_v<T, Plain> || std::is_same_v<T, std::optional<Plain>>;
    };
    Option& added =
        set.all.emplace_back(Option{.name = name,
                                    .type = is(bool{})               ? Type::kBool
                                            : is(int64_t{})          ? Type::kInteger
                                            : is(double{})           ? Type::kNumber
                                            : is(std::string())      ? Type::kString
                                            : is(PerAxis<int64_t>()) ? Type::kIntegerForEach
                                            : is(PerAxis<double>())  ? Type::kNumberForEach
                                                                     : Type::kNumbers,
                                    .is_optional = requires { value.has_value(); },
                                    .fallback = detail::to_setting(value)});
    if constexpr (requires { value.shared; }) {
      added.is_optional = !value.is_set();
      added.fallback = value.is_set() ? Setting(value.values.front()) : Setting();
    }
  });
  return set;
}

template <class Options>
Settings resolve(const char* name, const Settings& given) {
  return settings_of(ops::resolved(name, detail::options_from<Options>(given)));
}

}  // namespace

Family family::images() {
  Family all{.name = "images", .example = "torch.rand(2, 3, 192, 192), torch.rand(2, 3, 192, 192)"};

  all.add({.name = "SSIM",
           .doc = "Structural similarity (Wang et al., 2004). The mean over images of each image's "
                  "mean over its channels and unmasked pixels. Inputs are (B, C, H, W), or (B, C, "
                  "D, H, W) with ndims=3.",
           .options = fields_of<metrics::SSIMOptions>("SSIMOptions"),
           .resolve = resolve<metrics::SSIMOptions>,
           .statistic = reads<SsimScores>(),
           .readout = &ImageScores::mean,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .options_help = R"(Options, by keyword; where one is unset, the convention decides:
    convention ("ignite"): or "wang", "3dgs", "skimage", "matlab_gray", "matlab_y", "basicsr",
        "ffmpeg".
    data_range: the span of possible values; unset, 1 for floats and 255 for uint8.
    kernel_size, sigma (1.5): the window; one number, or one for each axis.
    gaussian: otherwise a box.
    k1 (0.01), k2 (0.03): the stabilising constants, as fractions of data_range.
    ndims (2): 2 or 3.
    border: "reflect", "valid" or "zero"; or "blocks", for ffmpeg's window at every fourth pixel.
    sample_covariance: whether variances are multiplied by N / (N - 1).
    luma: "none", "gray", "gray_rounded", "y" or "y_rounded".
    crop (0): pixels removed from each side first.
    per_sample (False): keeps each image's score, for samples() and worst().
    device ("cpu"), arbiter: where inputs on the host are scored, and who moves them.)",
           .scores_samples = true,
           .has_own_class = true});

  all.add({.name = "MS_SSIM",
           .doc = "Multi-scale SSIM (Wang et al., 2003). The product over scales of the "
                  "contrast-structure term, and at the last scale of SSIM, each clamped at 0 and "
                  "raised to its weight; then the mean over images.",
           .options = fields_of<metrics::MSSSIMOptions>("MSSSIMOptions"),
           .resolve = resolve<metrics::MSSSIMOptions>,
           .statistic = reads<MsSsimScores>(),
           .readout = &ImageScores::mean,
           .better = kHigher,
           .sampling = sampled::kZeroToOne,
           .options_help = R"(Options, by keyword, are SSIM's and:
    convention ("wang"): or "pytorch_msssim", "torchmetrics".
    weights (Wang's five): one for each scale, finest first.
    last_border: the last scale's border.
    odd_side: "repeat" the last line, put a "zero" line in front, or "drop" the last line.
    per_channel: whether scales multiply before channels are averaged.)",
           .scores_samples = true,
           .has_own_class = true});

  all.add({.name = "PSNR",
           .doc = "Peak signal-to-noise ratio, in decibels. The mean over images of 10 "
                  "log10(data_range² / MSE). Inputs are (B, ...).",
           .options = fields_of<metrics::PSNROptions>("PSNROptions"),
           .resolve = resolve<metrics::PSNROptions>,
           .statistic = reads<PsnrScores>(),
           .readout = &PsnrScores::decibels,
           .better = kHigher,
           .options_help = R"(Options, by keyword:
    pooled (False): one MSE over all the pixels seen.
    ceiling: the most decibels that a score may have; unset, identical images give infinity.
    convention, data_range, luma, crop, per_sample, device, arbiter: as for SSIM.)",
           .scores_samples = true,
           .has_own_class = true});
  return all;
}

}  // namespace devmetrics::builtin
