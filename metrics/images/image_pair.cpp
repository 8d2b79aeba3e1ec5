#include "metrics/images/image_pair.h"

#include <c10/core/GradMode.h>

#include "ops/device_launch.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

at::Tensor cropped(at::Tensor image, int64_t crop) {
  for (int64_t dim = 2; crop > 0 && dim < image.dim(); ++dim) image = image.slice(dim, crop, -crop);
  return image;
}

// MATLAB's rgb2gray and rgb2ycbcr, which are written for 0 to 255.
kernels::Luma luma_of(LumaKind kind, double data_range) {
  kernels::Luma luma{.enabled = true,
                     .rounded = kind == LumaKind::kGrayRounded || kind == LumaKind::kYRounded,
                     .channel_stride = 0,
                     .weights = {65481, 128553, 24966},
                     .divisor = 1000 * data_range,
                     .offset = 16,
                     .step = data_range / 255};
  if (kind == LumaKind::kGray || kind == LumaKind::kGrayRounded) {
    std::ranges::copy(std::array{0.298936021293775, 0.587043074451121, 0.114020904255103},
                      luma.weights);
    luma.divisor = luma.step;
    luma.offset = 0;
  }
  return luma;
}

}  // namespace

ImagePair::ImagePair(const ImageSpec& spec, const at::Tensor& whole_y_pred,
                     const at::Tensor& whole_y, const at::Tensor& given_mask)
    : op(spec.op),
      y_pred(cropped(whole_y_pred, spec.crop)),
      y(cropped(whole_y, spec.crop)),
      data_range(spec.data_range.value_or(y.is_floating_point() ? 1 : 255)),
      luma(spec.luma != LumaKind::kNone && y.sym_size(1) == 3 ? spec.luma : LumaKind::kNone) {
  if (!given_mask.defined()) return;
  std::vector<c10::SymInt> shape = whole_y.sym_sizes().vec();
  if (luma != LumaKind::kNone) shape[1] = 1;
  mask = given_mask.element_size() == 1 ? given_mask : given_mask.ne(0);
  if (mask.dim() < y.dim()) mask = mask.unsqueeze(1);
  mask = cropped(mask.expand_symint(shape), spec.crop);
}

bool ImagePair::can_fuse() const {
  return ops::can_fuse(y_pred) && ops::can_fuse(y) && (!mask.defined() || ops::can_fuse(mask));
}

bool ImagePair::fits_float() const {
  return ops::fits_float(y_pred.scalar_type()) && ops::fits_float(y.scalar_type()) &&
         data_range > 1e-30 && data_range < 1e30;
}

kernels::View ImagePair::view(const at::Tensor& image) const {
  kernels::View result = view_of(image);
  if (luma == LumaKind::kNone) return result;
  result.luma = luma_of(luma, data_range);
  result.luma.channel_stride = image.stride(1);
  return result;
}

at::Tensor ImagePair::planes(const at::Tensor& image, at::ScalarType dtype) const {
  if (luma == LumaKind::kNone) return image.to(dtype);
  const kernels::Luma formula = luma_of(luma, data_range);
  const auto channel = [&](int64_t index) {
    return image.slice(1, index, index + 1).to(widest_float(image.device()));
  };
  at::Tensor level = channel(0)
                         .mul(formula.weights[0])
                         .add(channel(1), formula.weights[1])
                         .add(channel(2), formula.weights[2]);
  if (formula.rounded) {
    // A device may divide by a number as a product with its inverse, which would spoil exact
    // halves.
    const at::Tensor divisor = level.new_full({}, formula.divisor);
    const at::Tensor whole = level.detach().div(divisor).add(formula.offset + 0.5).floor();
    level = whole.add(level.sub(level.detach()), 1 / formula.divisor);
  } else {
    level = level.div(formula.divisor).add(formula.offset);
  }
  return level.mul(formula.step).to(dtype);
}

bool ImagePair::needs_grad() const {
  return c10::GradMode::is_enabled() && (y_pred.requires_grad() || y.requires_grad());
}

}  // namespace devmetrics::ops
