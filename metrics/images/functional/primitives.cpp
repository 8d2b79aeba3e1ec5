#include "metrics/images/functional/primitives.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include "metrics/images/psnr.h"
#include "metrics/images/ssim.h"
#include "ops/views.h"

namespace devmetrics::functional {
namespace {

using ops::ImagePair;
using ops::SsimSpec;

constexpr std::array kNames{"devmetrics::_ssim_sums", "devmetrics::_ssim_map",
                            "devmetrics::_squared_error", "devmetrics::_ssim_mean"};
constexpr size_t kFlags = 4;      // then the window's sizes
constexpr size_t kConstants = 3;  // then its sigmas

/// Anyone can call an op, so it trusts nothing.
ImagePair checked_pair(const SsimSpec& spec, bool has_window, const at::Tensor& y_pred,
                       const at::Tensor& y, const std::optional<at::Tensor>& maybe_mask) {
  const at::Tensor mask = maybe_mask.value_or(at::Tensor());
  TORCH_CHECK_VALUE(
      y_pred.device() == y.device() && (!mask.defined() || mask.device() == y.device()), spec.op,
      ": the tensors are on different devices");
  TORCH_CHECK_VALUE(has_window != spec.kernel_size.empty(), spec.op,
                    ": the encoded options are another op's");
  has_window ? ops::check_ssim(spec, y_pred, y, mask) : ops::check_psnr(spec, y_pred, y, mask);
  return {spec, y_pred, y, mask};
}

at::Tensor empty_result(Primitive which, const SsimSpec& spec, const ImagePair& pair,
                        at::ScalarType dtype) {
  if (which == Primitive::kSsimMean) return pair.y.new_full({}, NAN, dtype);
  std::vector<c10::SymInt> shape = ops::map_shape(spec, pair);
  if (which != Primitive::kSsimMap) {
    shape.resize(which == Primitive::kSsimSums ? 2 : 1);
    shape.emplace_back(int64_t{ops::kSumColumns});
  }
  return at::empty_symint(shape, pair.y.options().dtype(dtype));
}

void warn_of_range(const ImagePair& pair, const at::Tensor& sums_on_host) {
  const at::Tensor dense = sums_on_host.contiguous();
  kernels::ImageSum whole = kernels::ImageSum::empty();
  const auto* rows = static_cast<const kernels::ImageSum*>(dense.const_data_ptr());
  for (int64_t i = 0; i < dense.numel() / ops::kSumColumns; ++i) whole.add(rows[i]);
  if (kernels::ImageScoring{.data_range = pair.data_range}.exceeds_range(whole)) {
    TORCH_WARN(pair.op, ": ", ops::kRangeExceeded);
  }
}

template <Primitive kWhich>
at::Tensor forward(const at::Tensor& y_pred, const at::Tensor& y,
                   const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                   at::ArrayRef<double> reals, at::ScalarType dtype) {
  const SsimSpec spec = decode(integers, reals);
  const ImagePair pair = checked_pair(spec, kWhich != Primitive::kSquaredError, y_pred, y, mask);
  if (y.is_meta() || y.numel() == 0) return empty_result(kWhich, spec, pair, dtype);
  const c10::DeviceGuard current(y.device());
  if (kWhich == Primitive::kSsimMap) {
    return ops::Ssim(spec).map(pair).to(dtype).contiguous();
  }
  if constexpr (kWhich == Primitive::kSsimMean) {
    TORCH_CHECK_VALUE(!pair.mask.defined() && (dtype == at::kFloat || dtype == at::kDouble),
                      "devmetrics: this op takes no mask, and gives float32 or float64");
    if (!y.is_cpu() && pair.can_fuse()) return ops::Ssim(spec).mean_on_device(pair, dtype);
  }
  const at::Tensor sums = kWhich == Primitive::kSquaredError ? ops::squared_error_sums(pair)
                                                             : ops::Ssim(spec).channel_sums(pair);
  if (sums.is_cpu()) warn_of_range(pair, sums);
  if (kWhich != Primitive::kSsimMean) return sums.to(dtype);
  return ops::scores_of(sums.sum(1), {.data_range = pair.data_range}).mean().to(dtype);
}

std::tuple<at::Tensor, at::Tensor> ssim_backward(const at::Tensor& upstream,
                                                 const at::Tensor& y_pred, const at::Tensor& y,
                                                 const std::optional<at::Tensor>& mask,
                                                 at::IntArrayRef integers,
                                                 at::ArrayRef<double> reals,
                                                 std::array<bool, 2> wanted) {
  const SsimSpec spec = decode(integers, reals);
  const ImagePair pair = checked_pair(spec, /*has_window=*/true, y_pred, y, mask);
  TORCH_CHECK_VALUE(upstream.device() == y.device(), spec.op,
                    ": the gradient is on another device");
  std::array<at::Tensor, 2> gradients;
  if (!y.is_meta() && y.numel() > 0) {
    const c10::DeviceGuard current(y.device());
    gradients = ops::Ssim(spec).gradients(pair, upstream, wanted);
  }
  const auto like = [&](size_t which, const at::Tensor& image) {
    if (!wanted[which]) return image.new_empty({0});
    if (!gradients[which].defined()) return image.new_empty_symint(image.sym_sizes());
    return gradients[which].to(image.scalar_type()).contiguous();
  };
  return {like(0, y_pred), like(1, y)};
}

TORCH_LIBRARY_FRAGMENT(devmetrics, m) {
  for (const std::string name : kNames) {
    m.def((name + "(Tensor y_pred, Tensor y, Tensor? mask, int[] integers, float[] reals, "
                  "ScalarType dtype) -> Tensor")
              .c_str());
  }
  m.def(
      "_ssim_backward(Tensor upstream, Tensor y_pred, Tensor y, Tensor? mask, int[] integers, "
      "float[] reals, bool[2] wanted) -> (Tensor, Tensor)");
  // The same functions give shapes: on the meta device they stop before any work.
  for (const c10::DispatchKey key :
       {c10::DispatchKey::CompositeExplicitAutograd, c10::DispatchKey::Meta}) {
    m.impl("_ssim_sums", torch::dispatch(key, forward<Primitive::kSsimSums>));
    m.impl("_ssim_mean", torch::dispatch(key, forward<Primitive::kSsimMean>));
    m.impl("_ssim_map", torch::dispatch(key, forward<Primitive::kSsimMap>));
    m.impl("_squared_error", torch::dispatch(key, forward<Primitive::kSquaredError>));
    m.impl("_ssim_backward", torch::dispatch(key, ssim_backward));
  }
}

}  // namespace

Encoded encode(const SsimSpec& spec, const ImagePair& pair) {
  Encoded encoded{{static_cast<int64_t>(pair.luma), static_cast<int64_t>(spec.border),
                   spec.sample_covariance, spec.without_luminance},
                  {pair.data_range, spec.k1, spec.k2}};
  std::ranges::copy(spec.kernel_size, std::back_inserter(encoded.integers));
  std::ranges::copy(spec.sigma, std::back_inserter(encoded.reals));
  return encoded;
}

SsimSpec decode(at::IntArrayRef integers, at::ArrayRef<double> reals) {
  const size_t axes = integers.size() - kFlags;
  TORCH_CHECK_VALUE(
      (axes == 0 || axes == 2 || axes == 3) &&
          integers[1] != static_cast<int64_t>(ops::Border::kBlocks) &&
          (reals.size() == kConstants || reals.size() == kConstants + axes),
      "devmetrics: these are not encoded options; call devmetrics.functional instead");
  SsimSpec spec{{axes == 0 ? "psnr" : "ssim", reals[0], static_cast<ops::LumaKind>(integers[0])},
                integers.slice(kFlags).vec(),
                reals.slice(kConstants).vec(),
                reals[1],
                reals[2],
                static_cast<ops::Border>(integers[1]),
                integers[2] != 0,
                integers[3] != 0};
  if (axes > 0) ops::check_window(spec);
  return spec;
}

template <Primitive kWhich>
at::Tensor dispatch(const at::Tensor& y_pred, const at::Tensor& y,
                    const std::optional<at::Tensor>& mask, at::IntArrayRef integers,
                    at::ArrayRef<double> reals, at::ScalarType dtype) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow(kNames[static_cast<size_t>(kWhich)], "")
                             .typed<ForwardSignature>();
  return op.call(y_pred, y, mask, integers, reals, dtype);
}

template ForwardSignature dispatch<Primitive::kSsimSums>;
template ForwardSignature dispatch<Primitive::kSsimMap>;
template ForwardSignature dispatch<Primitive::kSsimMean>;
template ForwardSignature dispatch<Primitive::kSquaredError>;

std::tuple<at::Tensor, at::Tensor> dispatch_ssim_backward(
    const at::Tensor& upstream, const at::Tensor& y_pred, const at::Tensor& y,
    const std::optional<at::Tensor>& mask, at::IntArrayRef integers, at::ArrayRef<double> reals,
    std::array<bool, 2> wanted) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("devmetrics::_ssim_backward", "")
                             .typed<BackwardSignature>();
  return op.call(upstream, y_pred, y, mask, integers, reals, wanted);
}

}  // namespace devmetrics::functional
