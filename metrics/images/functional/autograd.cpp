// The primitives' derivatives. They save their inputs and nothing else.
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include "metrics/images/functional/primitives.h"
#include "metrics/images/image_sums.h"

namespace devmetrics::functional {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Each image's or channel's gradient, shaped to broadcast over `image`.
at::Tensor upstream_of_sums(const at::Tensor& gradient, const at::Tensor& image) {
  at::Tensor upstream = gradient.select(-1, ops::kSum);
  while (upstream.dim() < image.dim()) upstream = upstream.unsqueeze(-1);
  return upstream;
}

std::array<at::Tensor, 2> squared_error_gradients(const at::Tensor& upstream,
                                                  const ops::ImagePair& pair,
                                                  std::array<bool, 2> wanted) {
  const at::ScalarType dtype = pair.fits_float() ? at::kFloat : upstream.scalar_type();
  at::Tensor error = pair.y_pred.to(dtype).sub(pair.y.to(dtype));
  if (pair.mask.defined()) error = error.where(pair.mask.ne(0), 0);
  const at::Tensor gradient =
      error.div(pair.data_range).mul(upstream.mul(2 / pair.data_range).to(dtype));
  return {gradient, wanted[1] ? gradient.neg() : at::Tensor()};
}

template <Primitive kWhich>
struct Differentiable : torch::autograd::Function<Differentiable<kWhich>> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& y_pred, const at::Tensor& y,
                            const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                            at::ArrayRef<double> reals, at::ScalarType dtype) {
    context->save_for_backward({y_pred, y, mask.value_or(at::Tensor())});
    context->saved_data["integers"] = integers.vec();
    context->saved_data["reals"] = reals.vec();
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return dispatch<kWhich>(y_pred, y, mask, integers, reals, dtype);
  }

  static variable_list backward(AutogradContext* context, variable_list outputs) {
    const variable_list saved = context->get_saved_variables();
    const std::vector<int64_t> integers = context->saved_data["integers"].toIntVector();
    const std::vector<double> reals = context->saved_data["reals"].toDoubleVector();
    const ops::ImagePair pair(decode(integers, reals), saved[0], saved[1], saved[2]);
    TORCH_CHECK(pair.luma == ops::LumaKind::kNone, "devmetrics: a fused luma has no derivative");
    const std::array wanted{context->needs_input_grad(0), context->needs_input_grad(1)};
    const at::Tensor upstream = kWhich == Primitive::kSsimMap || kWhich == Primitive::kSsimMean
                                    ? outputs[0]
                                    : upstream_of_sums(outputs[0], pair.y);

    std::array<at::Tensor, 2> gradients;
    if constexpr (kWhich == Primitive::kSquaredError) {
      gradients = squared_error_gradients(upstream, pair, wanted);
    } else {
      std::tie(gradients[0], gradients[1]) = dispatch_ssim_backward(
          upstream, pair.y_pred, pair.y,
          pair.mask.defined() ? std::optional(pair.mask) : std::nullopt, integers, reals, wanted);
    }
    variable_list result(6);
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i]) result[i] = gradients[i];
    }
    return result;
  }
};

struct OnceDifferentiable : torch::autograd::Function<OnceDifferentiable> {
  static variable_list forward(AutogradContext* /*context*/, const at::Tensor& upstream,
                               const at::Tensor& y_pred, const at::Tensor& y,
                               const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                               at::ArrayRef<double> reals, std::array<bool, 2> wanted) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    const auto [of_y_pred, of_y] =
        dispatch_ssim_backward(upstream, y_pred, y, mask, integers, reals, wanted);
    return {of_y_pred, of_y};
  }

  static variable_list backward(AutogradContext* /*context*/, const variable_list& /*outputs*/) {
    C10_THROW_ERROR(
        NotImplementedError,
        "devmetrics: SSIM has no second derivative; detach its gradient, or leave SSIM out "
        "of the term that is differentiated twice");
  }
};

template <Primitive kWhich>
at::Tensor recorded(const at::Tensor& y_pred, const at::Tensor& y,
                    const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                    at::ArrayRef<double> reals, at::ScalarType dtype) {
  return Differentiable<kWhich>::apply(y_pred, y, mask, integers, reals, dtype);
}

std::tuple<at::Tensor, at::Tensor> recorded_backward(const at::Tensor& upstream,
                                                     const at::Tensor& y_pred, const at::Tensor& y,
                                                     const std::optional<at::Tensor>& mask,
                                                     at::IntArrayRef integers,
                                                     at::ArrayRef<double> reals,
                                                     std::array<bool, 2> wanted) {
  const variable_list gradients =
      OnceDifferentiable::apply(upstream, y_pred, y, mask, integers, reals, wanted);
  return {gradients[0], gradients[1]};
}

TORCH_LIBRARY_IMPL(devmetrics, Autograd, m) {
  m.impl("_ssim_sums", recorded<Primitive::kSsimSums>);
  m.impl("_ssim_mean", recorded<Primitive::kSsimMean>);
  m.impl("_ssim_map", recorded<Primitive::kSsimMap>);
  m.impl("_squared_error", recorded<Primitive::kSquaredError>);
  m.impl("_ssim_backward", recorded_backward);
}

}  // namespace
}  // namespace devmetrics::functional
