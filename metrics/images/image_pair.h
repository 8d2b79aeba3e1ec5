#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/common/view.h"
#include "metrics/images/image_spec.h"

namespace devmetrics::ops {

/// A checked pair on one device, cropped, with its mask spread over its channels. Nothing is
/// copied.
struct ImagePair {
  ImagePair(const ImageSpec& spec, const at::Tensor& whole_y_pred, const at::Tensor& whole_y,
            const at::Tensor& given_mask);

  bool can_fuse() const;

  /// Whether float32 holds both images, and their difference in units of the data range.
  bool fits_float() const;

  /// One of the two images as kernels read it.
  kernels::View view(const at::Tensor& image) const;

  /// The ATen form of that: its luma if there is one, in a float type. Rounding passes gradients
  /// on.
  at::Tensor planes(const at::Tensor& image, at::ScalarType dtype) const;

  /// Whether autograd would record an op on the pair.
  bool needs_grad() const;

  std::string_view op;
  at::Tensor y_pred;
  at::Tensor y;
  at::Tensor mask;  ///< Undefined, or of single bytes.
  double data_range;
  LumaKind luma;  ///< kNone for grey images.
};

}  // namespace devmetrics::ops
