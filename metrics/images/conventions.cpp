#include "metrics/images/conventions.h"

#include <algorithm>
#include <array>

#include "metrics/images/image_checks.h"
#include "ops/option_checks.h"

namespace devmetrics::ops {
namespace {

struct Convention {
  std::string_view name;
  std::string_view border;
  std::string_view luma = "none";
  int64_t kernel_size = 11;
  bool gaussian = true;
  bool sample_covariance = false;
};

struct ScaleConvention : Convention {
  std::string_view last_border;
  std::string_view odd_side;
  bool per_channel;
};

// The first of each list is the default.
constexpr std::array kConventions{
    Convention{"ignite", "reflect"},
    Convention{"wang", "valid"},
    Convention{"3dgs", "zero"},
    Convention{"skimage", "valid", "none", 7, /*gaussian=*/false, /*sample_covariance=*/true},
    Convention{"matlab_gray", "valid", "gray_rounded"},
    Convention{"matlab_y", "valid", "y_rounded"},
    Convention{"basicsr", "valid", "y"},
    Convention{"ffmpeg", "blocks", "none", 8, /*gaussian=*/false, /*sample_covariance=*/true},
};
constexpr std::array kScaleConventions{
    ScaleConvention{{"wang", "valid"}, "valid", "repeat", /*per_channel=*/true},
    ScaleConvention{{"pytorch_msssim", "valid"}, "valid", "zero", /*per_channel=*/true},
    ScaleConvention{{"torchmetrics", "valid"}, "reflect", "drop", /*per_channel=*/false},
};

// In the order of their enums.
constexpr std::array kBorders{"reflect", "valid", "zero", "blocks"};
constexpr std::array kLumas{"none", "gray", "gray_rounded", "y", "y_rounded"};
constexpr std::array kOddSides{"repeat", "zero", "drop"};

template <class T>
void spell_out(std::string_view op, const char* name, PerAxis<T>& option, int64_t ndims) {
  TORCH_CHECK_TYPE(option.is_set(), op, ": ", name, " must be a number, or one for each axis");
  if (option.shared) option = PerAxis<T>(std::vector<T>(ndims, option.values.front()));
  TORCH_CHECK_VALUE(std::ssize(option.values) == ndims, op, ": ", name, " has ",
                    option.values.size(), " values, but ndims is ", ndims,
                    "; give one number, or one for each axis");
}

template <class Options, class Preset>
Options filled_in(std::string_view op, Options options, const Preset& preset) {
  const auto fill = [](auto& option, auto value) {
    if (!option) option = value;
  };
  options.convention.reset();
  fill(options.luma, preset.luma);
  if constexpr (requires { options.kernel_size; }) {
    TORCH_CHECK_VALUE(options.ndims == 2 || options.ndims == 3, op,
                      ": ndims must be 2 or 3, but is ", options.ndims);
    if (!options.kernel_size.is_set()) options.kernel_size = preset.kernel_size;
    spell_out(op, "kernel_size", options.kernel_size, options.ndims);
    spell_out(op, "sigma", options.sigma, options.ndims);
    fill(options.gaussian, preset.gaussian);
    fill(options.border, preset.border);
    fill(options.sample_covariance, preset.sample_covariance);
  }
  if constexpr (requires { options.weights; }) {
    fill(options.last_border, preset.last_border);
    fill(options.odd_side, preset.odd_side);
    fill(options.per_channel, preset.per_channel);
  }
  return options;
}

/// The defaults, but for what no convention has a say in.
template <class Options>
Options blank_like(const Options& options) {
  Options blank{
      .data_range = options.data_range, .crop = options.crop, .per_sample = options.per_sample};
  if constexpr (requires { options.ndims; }) {
    blank.ndims = options.ndims;
  } else {
    blank.pooled = options.pooled;
    blank.ceiling = options.ceiling;
  }
  return blank;
}

template <class Options, class Presets>
Options resolve(std::string_view op, Options options, const Presets& presets) {
  const size_t index = options.convention ? index_named(op, "convention", *options.convention,
                                                        presets, &Convention::name)
                                          : 0;
  options = filled_in(op, std::move(options), presets[index]);
  const Settings settings = settings_of(options);
  const auto same = std::ranges::find_if(presets, [&](const auto& preset) {
    return settings_of(filled_in(op, blank_like(options), preset)) == settings;
  });
  if (same != presets.end()) options.convention = same->name;
  return options;
}

template <class Options>
ImageSpec image_spec(std::string_view op, const Options& options) {
  if (options.data_range) check_positive(op, "data_range", *options.data_range);
  TORCH_CHECK_VALUE(options.crop >= 0 && options.crop <= INT32_MAX, op,
                    ": crop must be a number of pixels, 0 or more, but is ", options.crop);
  return {op, options.data_range, named<LumaKind>(op, "luma", *options.luma, kLumas), options.crop};
}

template <class Options>
SsimSpec window_spec(std::string_view op, const Options& options) {
  SsimSpec spec{image_spec(op, options),
                options.kernel_size.values,
                options.sigma.values,
                options.k1,
                options.k2,
                named<Border>(op, "border", *options.border, kBorders),
                *options.sample_covariance};
  TORCH_CHECK_VALUE(spec.border != Border::kBlocks ||
                        (spec.kernel_size == std::vector<int64_t>{8, 8} && !*options.gaussian),
                    op,
                    ": border='blocks' has ffmpeg's window, a 2-D box with a kernel_size of 8; set "
                    "convention='ffmpeg', and leave kernel_size, gaussian and ndims as they are");
  check_window(spec);
  if (!*options.gaussian) spec.sigma.clear();
  return spec;
}

}  // namespace

metrics::SSIMOptions resolved(std::string_view op, metrics::SSIMOptions options) {
  return resolve(op, std::move(options), kConventions);
}

metrics::MSSSIMOptions resolved(std::string_view op, metrics::MSSSIMOptions options) {
  return resolve(op, std::move(options), kScaleConventions);
}

metrics::PSNROptions resolved(std::string_view op, metrics::PSNROptions options) {
  return resolve(op, std::move(options), kConventions);
}

SsimSpec spec_of(std::string_view op, const metrics::SSIMOptions& options) {
  return window_spec(op, options);
}

MsSsimSpec spec_of(std::string_view op, const metrics::MSSSIMOptions& options) {
  constexpr size_t kMostScales = 16;
  TORCH_CHECK_VALUE(!options.weights.empty() && options.weights.size() <= kMostScales, op,
                    ": weights needs one number for each scale, from 1 to ", kMostScales,
                    ", but has ", options.weights.size());
  for (const double weight : options.weights) {
    TORCH_CHECK_VALUE(std::isfinite(weight) && weight >= 0, op,
                      ": weights must be finite and not negative, but one is ", weight);
  }
  TORCH_CHECK_VALUE(std::ranges::max(options.weights) > 0, op,
                    ": weights are all 0; make one positive");
  TORCH_CHECK_VALUE(options.border != "blocks" && options.last_border != "blocks", op,
                    ": 'blocks' is a border for SSIM alone; use 'reflect', 'valid' or 'zero'");
  return {window_spec(op, options), options.weights,
          named<Border>(op, "last_border", *options.last_border, kBorders),
          named<OddSide>(op, "odd_side", *options.odd_side, kOddSides), *options.per_channel};
}

PsnrSpec spec_of(std::string_view op, const metrics::PSNROptions& options) {
  if (options.ceiling) check_positive(op, "ceiling", *options.ceiling);
  return {image_spec(op, options), options.pooled, options.ceiling.value_or(HUGE_VAL)};
}

}  // namespace devmetrics::ops
