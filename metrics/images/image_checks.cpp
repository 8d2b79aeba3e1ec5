#include "metrics/images/image_checks.h"

#include <algorithm>
#include <cmath>

#include "ops/option_checks.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

void check_dtype(std::string_view op, const char* name, const at::Tensor& image) {
  TORCH_CHECK_TYPE(kernel_dtype(image.scalar_type()), op, ": ", name, " has dtype ",
                   dtype_name(image.scalar_type()),
                   "; convert it to a signed integer, uint8, uint16, float16, bfloat16, float32 or "
                   "float64");
}

bool has_luma(const ImageSpec& spec, const at::Tensor& y) {
  return spec.luma != LumaKind::kNone && y.sym_size(1) != 1;
}

void check_mask(const ImageSpec& spec, const at::Tensor& y, const at::Tensor& mask) {
  TORCH_CHECK_TYPE(at::isIntegralType(mask.scalar_type(), /*includeBool=*/true), spec.op,
                   ": mask has dtype ", dtype_name(mask.scalar_type()),
                   ", but must be bool or an integer type; pass something like mask > 0.5");
  std::vector<c10::SymInt> wanted = y.sym_sizes().vec();
  if (has_luma(spec, y)) wanted[1] = 1;
  if (mask.dim() == y.dim() - 1) wanted.erase(wanted.begin() + 1);
  const auto fits = [](const c10::SymInt& size, const c10::SymInt& image) {
    return size == image || size == 1;
  };
  TORCH_CHECK_VALUE(
      std::ranges::equal(mask.sym_sizes(), wanted, fits), spec.op, ": mask has shape ",
      mask.sym_sizes(), ", which does not fit y's ", y.sym_sizes(),
      "; give it y's shape, with or without the channels. Any size may be 1, and with luma the "
      "channels must be");
}

void check_pair(const ImageSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask) {
  const std::string_view op = spec.op;
  const c10::SymIntArrayRef shape = y.sym_sizes();
  TORCH_CHECK_VALUE(y_pred.sym_sizes() == shape, op, ": y_pred has shape ", y_pred.sym_sizes(),
                    " and y has shape ", shape, "; make them equal, as they never broadcast");
  TORCH_CHECK_VALUE(y.sym_numel() > 0 || shape[0] == 0, op, ": y_pred and y have shape ", shape,
                    ", so the images have no pixels; only the batch dimension may be 0");
  check_dtype(op, "y_pred", y_pred);
  check_dtype(op, "y", y);
  const bool floats = y_pred.is_floating_point() && y.is_floating_point();
  const bool bytes = y_pred.scalar_type() == at::kByte && y.scalar_type() == at::kByte;
  TORCH_CHECK_VALUE(spec.data_range || floats || bytes, op, ": y_pred is ",
                    dtype_name(y_pred.scalar_type()), " and y is ", dtype_name(y.scalar_type()),
                    ", for which data_range has no default; set it to the span of possible values");
  TORCH_CHECK_VALUE(
      !has_luma(spec, y) || shape[1] == 3, op, ": y_pred and y have shape ", shape,
      ", but luma takes 3 channels (RGB) or 1, in dimension 1; drop any alpha channel, and "
      "move channels that are last");
  if (mask.defined()) check_mask(spec, y, mask);
}

/// Whether each side is at least its `least` once it has been cropped.
bool is_at_least(c10::SymIntArrayRef sides, at::IntArrayRef least, int64_t crop) {
  return std::ranges::equal(sides, least, [&](const c10::SymInt& side, int64_t size) {
    return side >= size + (2 * crop);
  });
}

std::string channels_last_hint(c10::SymIntArrayRef shape, at::IntArrayRef least) {
  if (shape.back() > 4 || !is_at_least(shape.slice(1, least.size()), least, 0)) return "";
  return ". The shape looks channels-last; if it is, pass x.movedim(-1, 1), which copies nothing";
}

std::string crop_clause(int64_t crop) {
  return crop == 0 ? "" : c10::str(", less a crop of ", crop, " a side,");
}

void check_ranks(const SsimSpec& spec, const at::Tensor& y_pred, const at::Tensor& y) {
  const int64_t ndims = std::ssize(spec.kernel_size);
  for (const auto& [name, image] : {std::pair("y_pred", &y_pred), {"y", &y}}) {
    TORCH_CHECK_VALUE(image->dim() == ndims + 2, spec.op, ": ", name, " has shape ",
                      image->sym_sizes(), ", but ndims=", ndims, " takes ", ndims + 2,
                      " dimensions, ", ndims == 2 ? "(B, C, H, W)" : "(B, C, D, H, W)",
                      "; add any missing batch or channel dimension, or change ndims");
  }
}

}  // namespace

void check_window(const SsimSpec& spec) {
  constexpr int64_t kLargest = 1023;
  for (const int64_t size : spec.kernel_size) {
    TORCH_CHECK_VALUE(
        spec.border == Border::kBlocks || (size > 0 && size % 2 == 1 && size <= kLargest), spec.op,
        ": kernel_size must be odd and from 1 to ", kLargest, ", but is ", size);
  }
  for (const double sigma : spec.sigma) check_positive(spec.op, "sigma", sigma);
  check_positive(spec.op, "k1", spec.k1);
  check_positive(spec.op, "k2", spec.k2);
  TORCH_CHECK_VALUE(!spec.sample_covariance || std::ranges::max(spec.kernel_size) > 1, spec.op,
                    ": sample_covariance needs more than one pixel; use a larger kernel_size");
}

void check_ssim(const SsimSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask) {
  check_ranks(spec, y_pred, y);
  check_pair(spec, y_pred, y, mask);
  const c10::SymIntArrayRef shape = y.sym_sizes();
  const at::IntArrayRef window = spec.kernel_size;
  TORCH_CHECK_VALUE(is_at_least(shape.slice(2), window, spec.crop), spec.op, ": images of size ",
                    shape.slice(2), crop_clause(spec.crop), " are smaller than kernel_size ",
                    window, "; use larger images or a smaller kernel_size",
                    channels_last_hint(shape, window));
}

void check_ms_ssim(const MsSsimSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                   const at::Tensor& mask) {
  check_ranks(spec, y_pred, y);
  check_pair(spec, y_pred, y, mask);
  const int64_t shrink = int64_t{1} << (spec.weights.size() - 1);
  at::DimVector least;
  for (const int64_t size : spec.kernel_size) {
    least.push_back(spec.odd_side == OddSide::kDrop ? size * shrink : ((size - 1) * shrink) + 1);
  }
  const c10::SymIntArrayRef shape = y.sym_sizes();
  TORCH_CHECK_VALUE(is_at_least(shape.slice(2), least, spec.crop), spec.op, ": images of size ",
                    shape.slice(2), crop_clause(spec.crop), " are too small for ",
                    spec.weights.size(), " scales; the least size is ", at::IntArrayRef(least),
                    ". Use larger images, a smaller kernel_size, or fewer weights",
                    channels_last_hint(shape, spec.kernel_size));
}

void check_psnr(const ImageSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask) {
  TORCH_CHECK_VALUE(y_pred.dim() >= 2, spec.op, ": y_pred has shape ", y_pred.sym_sizes(),
                    ", but needs at least 2 dimensions, (B, ...); add a batch dimension");
  TORCH_CHECK_VALUE(
      y_pred.dim() >= 4 || (spec.crop == 0 && spec.luma == LumaKind::kNone), spec.op,
      ": y_pred has shape ", y_pred.sym_sizes(),
      ", but crop and luma take (B, C, H, W); add any missing batch or channel dimension");
  check_pair(spec, y_pred, y, mask);
  for (int64_t dim = 2; spec.crop > 0 && dim < y.dim(); ++dim) {
    TORCH_CHECK_VALUE(y.sym_size(dim) > 2 * spec.crop, spec.op, ": a crop of ", spec.crop,
                      " leaves nothing of shape ", y.sym_sizes(), "; use a smaller crop");
  }
}

std::string doubt_about_images(at::IntArrayRef shape) {
  const char* advice = nullptr;
  if (shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) && shape[0] > 8 && shape[1] > 8) {
    advice =
        "one image with its channels last. Each row gets a score, as if it were an image; pass "
        "x[None] to score the whole image";
  } else if (shape.size() == 5 && shape[1] > 1 && shape[3] > 4 &&
             (shape[4] > 4 ? shape[2] == 1 || shape[2] == 3 : shape[4] == 3 && shape[2] > 4)) {
    advice =
        "a batch of videos. Each whole video gets one score; pass x.flatten(0, 1) for the mean "
        "over frames";
  }
  return advice == nullptr ? "" : c10::str("the shape ", shape, " looks like ", advice);
}

void throw_not_finite(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y,
                      const at::Tensor& mask) {
  const std::array sides{std::pair("y_pred", &y_pred), std::pair("y", &y)};
  for (const auto& [name, image] : sides)
    check_finite(
        op, name,
        mask.defined() && image->is_floating_point() ? image->where(mask.ne(0), 0) : *image);
  for (const auto& [name, image] : sides) {
    TORCH_CHECK_VALUE(
        image->isfinite().all().item<bool>(), op, ": ", name,
        " holds NaN or infinity that is masked out, but lies in the window of a pixel that is "
        "not; also mask out the pixels within half a window of it, or fill it in");
  }
  C10_THROW_ERROR(ValueError, c10::str(op,
                                       ": the values of y_pred and y are so much larger than "
                                       "data_range that the score overflows; set data_range to "
                                       "their span"));
}

}  // namespace devmetrics::ops
