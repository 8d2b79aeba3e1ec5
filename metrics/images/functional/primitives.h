#pragma once

#include <ATen/core/Tensor.h>

#include "metrics/images/image_pair.h"

// The private torch ops under the functional API. Each has a kernel for every device, a shape
// function and a derivative, so autograd and torch.compile see it as one step.
namespace devmetrics::functional {

/// Op schemas take no structs, so a spec travels as two lists.
struct Encoded {
  std::vector<int64_t> integers;
  std::vector<double> reals;
};

/// With the pair's own range and luma, and no crop. PSNR's has no window.
Encoded encode(const ops::SsimSpec& spec, const ops::ImagePair& pair);
ops::SsimSpec decode(at::IntArrayRef integers, at::ArrayRef<double> reals);

enum class Primitive : uint8_t {
  kSsimSums,  ///< As Ssim::channel_sums.
  kSsimMap,
  kSquaredError,  ///< As squared_error_sums.
  kSsimMean,      ///< The mean of the images' scores, with no mask.
};

using ForwardSignature = at::Tensor(const at::Tensor& y_pred, const at::Tensor& y,
                                    const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                                    at::ArrayRef<double> reals, at::ScalarType dtype);

/// A gradient that is not wanted has no elements.
using BackwardSignature = std::tuple<at::Tensor, at::Tensor>(
    const at::Tensor& upstream, const at::Tensor& y_pred, const at::Tensor& y,
    const std::optional<at::Tensor>& mask, at::IntArrayRef integers, at::ArrayRef<double> reals,
    std::array<bool, 2> wanted);

/// Each goes through torch's dispatcher.
template <Primitive kWhich>
ForwardSignature dispatch;
BackwardSignature dispatch_ssim_backward;

}  // namespace devmetrics::functional
