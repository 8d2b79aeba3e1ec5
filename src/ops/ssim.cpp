#include "ops/ssim.h"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/launch.h"
#include "ops/image_checks.h"
#include "ops/ssim_aten.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::ImageScoring;
using kernels::ImageSum;
using kernels::SsimProblem;

constexpr int64_t kLargestWindow = 1023;

// float32 keeps a variance to about 1e-7 of the squared span, which has to stay far below k2².
constexpr double kSmallestFloatK = 0.005;
constexpr double kWidestFloatSpan = 4;

SsimSpec checked(SsimSpec spec) {
  check_data_range(spec.op, spec.data_range);
  for (const int64_t size : spec.kernel_size) {
    TORCH_CHECK_VALUE(size > 0 && size % 2 == 1 && size <= kLargestWindow, spec.op,
                      ": kernel_size must be odd and from 1 to ", kLargestWindow, ", but is ",
                      size);
  }
  for (const double sigma : spec.sigma) check_positive(spec.op, "sigma", sigma);
  check_positive(spec.op, "k1", spec.k1);
  check_positive(spec.op, "k2", spec.k2);
  return spec;
}

bool holds_window(at::IntArrayRef sizes, at::IntArrayRef window) {
  return std::ranges::equal(sizes, window, std::greater_equal());
}

std::string channels_last_hint(at::IntArrayRef shape, at::IntArrayRef window) {
  if (shape.back() > 4 || !holds_window(shape.slice(1, window.size()), window)) return "";
  return ". The shape looks channels-last; if it is, pass x.movedim(-1, 1), which copies nothing";
}

}  // namespace

Ssim::Ssim(SsimSpec spec, const DeviceArbiter& arbiter)
    : spec_(checked(std::move(spec))),
      window_(spec_.kernel_size, spec_.gaussian ? spec_.sigma : std::vector<double>(), arbiter) {}

void Ssim::check(const at::Tensor& y_pred, const at::Tensor& y) const {
  const at::IntArrayRef window = spec_.kernel_size;
  const int64_t ndims = std::ssize(spec_.kernel_size);
  const auto check_rank = [&](const char* name, const at::Tensor& image) {
    TORCH_CHECK_VALUE(image.dim() == ndims + 2, spec_.op, ": ", name, " has shape ", image.sizes(),
                      ", but ndims=", ndims, " takes ", ndims + 2, " dimensions, ",
                      ndims == 2 ? "(B, C, H, W)" : "(B, C, D, H, W)",
                      "; add any missing batch or channel dimension, or change ndims");
  };
  check_rank("y_pred", y_pred);
  check_rank("y", y);
  check_image_pair(spec_.op, y_pred, y, spec_.data_range);
  TORCH_CHECK_VALUE(y.size(0) == 0 || holds_window(y.sizes().slice(2), window), spec_.op,
                    ": images of size ", y.sizes().slice(2), " are smaller than kernel_size ",
                    window, "; use larger images or a smaller kernel_size",
                    channels_last_hint(y.sizes(), window));
}

SsimProblem Ssim::describe(const at::Tensor& y_pred, const at::Tensor& y) const {
  const auto axis = [&](size_t index, int64_t size) {
    const int taps = static_cast<int>(window_.sizes()[index]);
    return kernels::Axis{.size = size, .taps = taps, .padding = taps / 2};
  };
  const double scale = 1 / data_range_for(y, spec_.data_range);
  const bool float_suffices = fits_float(y_pred.scalar_type()) && fits_float(y.scalar_type()) &&
                              std::min(spec_.k1, spec_.k2) >= kSmallestFloatK && scale > 1e-30 &&
                              scale < 1e30;
  return {.x = {},
          .y = {},
          .batch = y.size(0),
          .channels = y.size(1),
          .depth = axis(0, y.dim() == 5 ? y.size(2) : 1),
          .height = axis(1, y.size(-2)),
          .width = axis(2, y.size(-1)),
          .in_double = !float_suffices,
          .taps = nullptr,
          .scale = scale,
          .c1 = 2 * spec_.k1 * spec_.k1,
          .c2 = 2 * spec_.k2 * spec_.k2};
}

std::vector<ImageSum> Ssim::run_on_cpu(SsimProblem problem) const {
  const auto run = [&] {
    const at::Tensor taps = window_.taps(at::kCPU, problem.in_double ? at::kDouble : at::kFloat);
    problem.taps = taps.const_data_ptr();
    return kernels::cpu::run(problem);
  };
  std::vector<ImageSum> sums = run();
  const auto beyond_float = [&](const ImageSum& image) {
    return !std::isfinite(image.sum) ||
           (image.y_max - image.y_min) * problem.scale > kWidestFloatSpan;
  };
  if (problem.in_double || std::ranges::none_of(sums, beyond_float)) return sums;
  problem.in_double = true;
  return run();
}

void Ssim::add(const at::Tensor& y_pred, const at::Tensor& y, const ImageTally& tally) const {
  SsimProblem problem = describe(y_pred, y);
  const int64_t terms = problem.channels * problem.depth.outputs() * problem.height.outputs() *
                        problem.width.outputs();
  const ScoredPair pair{spec_.op,
                        y_pred,
                        y,
                        {.formula = ImageScoring::Formula::kMean,
                         .terms = static_cast<double>(terms),
                         .data_range = data_range_for(y, spec_.data_range)}};
  const c10::Device device = y.device();
  if (can_fuse(y_pred, y)) {
    problem.x = image_view(y_pred);
    problem.y = image_view(y);
    if (device.is_cpu()) return add_sums(tally, pair, run_on_cpu(problem));
    const DeviceLaunch launch(device, spec_.op);
    const at::Tensor taps = window_.taps(device, problem.in_double ? at::kDouble : at::kFloat);
    problem.taps = taps.const_data_ptr();
    return add_on_device(tally, pair, launch, &kernels::DeviceKernels::ssim, problem,
                         launch.kernels().ssim_tiles_per_image(problem));
  }
  const at::ScalarType widest = widest_float(device);
  const at::Tensor taps = window_.taps(device, problem.in_double ? widest : at::kFloat);
  const at::Tensor map = ssim_map_aten(y_pred, y, taps, problem);
  add_sums(tally, pair, map.flatten(1).sum(1, /*keepdim=*/false, widest));
}

}  // namespace devmetrics::ops
