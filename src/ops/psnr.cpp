#include "ops/psnr.h"

#include <c10/util/SmallVector.h>

#include <algorithm>

#include "kernels/cpu/launch.h"
#include "ops/image_checks.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::ImageScoring;
using kernels::kViewRank;
using kernels::SquaredErrorProblem;

constexpr std::string_view kOp = "PSNR";
constexpr int64_t kShortRun = 16;

struct Dimension {
  int64_t size;
  int64_t x_stride;
  int64_t y_stride;
};

/// An image's dimensions, innermost first, joined into runs as long as both layouts allow.
c10::SmallVector<Dimension, kViewRank> longest_runs(const at::Tensor& x, const at::Tensor& y) {
  c10::SmallVector<Dimension, kViewRank> dimensions;
  for (int64_t dim = y.dim() - 1; dim > 0; --dim) {
    if (y.size(dim) > 1) dimensions.push_back({y.size(dim), x.stride(dim), y.stride(dim)});
  }
  std::ranges::sort(dimensions, {}, &Dimension::y_stride);
  c10::SmallVector<Dimension, kViewRank> runs;
  for (const Dimension& next : dimensions) {
    if (!runs.empty() && next.x_stride == runs.back().x_stride * runs.back().size &&
        next.y_stride == runs.back().y_stride * runs.back().size) {
      runs.back().size *= next.size;
    } else {
      runs.push_back(next);
    }
  }
  // As when only one of the two is channels-last: a long strided run beats a short dense one.
  if (!runs.empty() && runs.front().size < kShortRun) {
    std::iter_swap(runs.begin(), std::ranges::max_element(runs, {}, &Dimension::size));
  }
  return runs;
}

/// Nothing if the pair has to take the ATen form.
std::optional<SquaredErrorProblem> describe(const at::Tensor& x, const at::Tensor& y,
                                            double scale) {
  if (!can_fuse(x, y)) return std::nullopt;
  const auto runs = longest_runs(x, y);
  if (runs.size() >= kViewRank) return std::nullopt;
  SquaredErrorProblem problem{
      .x = image_view(x),
      .y = image_view(y),
      .sizes = {y.size(0)},
      .in_double = !fits_float(x.scalar_type()) || !fits_float(y.scalar_type()),
      .scale = scale};
  for (size_t i = 0; i < kViewRank - 1; ++i) {
    const Dimension run = i < runs.size() ? runs[i] : Dimension{1, 1, 1};
    const size_t dim = kViewRank - 1 - i;
    problem.sizes[dim] = run.size;
    problem.x.strides[dim] = run.x_stride;
    problem.y.strides[dim] = run.y_stride;
  }
  return problem;
}

at::Tensor squared_error_aten(const at::Tensor& x, const at::Tensor& y, double scale) {
  const at::ScalarType widest = widest_float(y.device());
  return x.to(widest).sub(y.to(widest)).mul_(scale).pow_(2).flatten(1).sum(1);
}

}  // namespace

void check_psnr(const at::Tensor& y_pred, const at::Tensor& y, std::optional<double> data_range) {
  TORCH_CHECK_VALUE(y_pred.dim() >= 2, kOp, ": y_pred has shape ", y_pred.sizes(),
                    ", but needs at least 2 dimensions, (B, ...); add a batch dimension");
  check_image_pair(kOp, y_pred, y, data_range);
}

void add_psnr(const at::Tensor& y_pred, const at::Tensor& y, std::optional<double> data_range,
              const ImageTally& tally) {
  const double range = data_range_for(y, data_range);
  const int64_t image_size = y.numel() / y.size(0);
  const ScoredPair pair{kOp,
                        y_pred,
                        y,
                        {.formula = ImageScoring::Formula::kDecibels,
                         .terms = static_cast<double>(image_size),
                         .data_range = range}};
  const std::optional<SquaredErrorProblem> problem = describe(y_pred, y, 1 / range);
  if (!problem) return add_sums(tally, pair, squared_error_aten(y_pred, y, 1 / range));
  if (y.is_cpu()) return add_sums(tally, pair, kernels::cpu::run(*problem));
  const DeviceLaunch launch(y.device(), kOp);
  add_on_device(tally, pair, launch, &kernels::DeviceKernels::squared_error, *problem,
                launch.kernels().squared_error_tiles_per_image(*problem));
}

}  // namespace devmetrics::ops
