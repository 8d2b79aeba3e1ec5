#include "metrics/images/psnr.h"

#include <c10/util/SmallVector.h>

#include <algorithm>

#include "kernels/cpu/launch.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::kViewRank;
using kernels::SquaredErrorProblem;

constexpr int64_t kShortRun = 16;

struct Dimension {
  int64_t size;
  std::array<int64_t, 3> strides;  // of y, y_pred and the mask

  bool leads_into(const Dimension& outer) const {
    return std::ranges::equal(strides, outer.strides,
                              [&](int64_t own, int64_t next) { return own * size == next; });
  }
};

/// An image's dimensions, innermost first, joined into runs as long as all the layouts allow.
c10::SmallVector<Dimension, kViewRank> longest_runs(const ImagePair& pair) {
  c10::SmallVector<Dimension, kViewRank> dimensions;
  for (int64_t dim = pair.y.dim() - 1; dim > (pair.luma == LumaKind::kNone ? 0 : 1); --dim) {
    if (pair.y.size(dim) == 1) continue;
    dimensions.push_back({pair.y.size(dim),
                          {pair.y.stride(dim), pair.y_pred.stride(dim),
                           pair.mask.defined() ? pair.mask.stride(dim) : 0}});
  }
  std::ranges::sort(dimensions, {}, &Dimension::strides);
  c10::SmallVector<Dimension, kViewRank> runs;
  for (const Dimension& next : dimensions) {
    if (!runs.empty() && runs.back().leads_into(next)) {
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
std::optional<SquaredErrorProblem> describe(const ImagePair& pair) {
  if (!pair.can_fuse()) return std::nullopt;
  const auto runs = longest_runs(pair);
  if (runs.size() >= kViewRank) return std::nullopt;
  // A luma that is not rounded has more digits than its channels.
  const bool is_fine = pair.luma == LumaKind::kGray || pair.luma == LumaKind::kY;
  SquaredErrorProblem problem{.x = pair.view(pair.y_pred),
                              .y = pair.view(pair.y),
                              .mask = pair.mask.defined() ? view_of(pair.mask) : kernels::View{},
                              .sizes = {pair.y.size(0)},
                              .in_double = is_fine || !pair.fits_float(),
                              .scale = 1 / pair.data_range};
  for (size_t i = 0; i < kViewRank - 1; ++i) {
    const Dimension run = i < runs.size() ? runs[i] : Dimension{1, {1, 1, 1}};
    const size_t dim = kViewRank - 1 - i;
    problem.sizes[dim] = run.size;
    problem.y.strides[dim] = run.strides[0];
    problem.x.strides[dim] = run.strides[1];
    problem.mask.strides[dim] = run.strides[2];
  }
  return problem;
}

/// Calls `use` with each image's sums, in whichever form they come.
template <class Use>
auto with_sums(const ImagePair& pair, Use use) {
  const std::optional<SquaredErrorProblem> problem = describe(pair);
  if (!problem) {
    const at::ScalarType widest = widest_float(pair.y.device());
    const at::Tensor y = pair.planes(pair.y, widest);
    const at::Tensor error = pair.planes(pair.y_pred, widest).sub(y).div_(pair.data_range);
    return use(sums_aten(error.pow_(2).flatten(1), pair.mask, y));
  }
  const int64_t batch = pair.y.size(0);
  if (pair.y.is_cpu()) return use(kernels::cpu::run(*problem, batch));
  const DeviceLaunch launch(pair.y.device(), pair.op);
  return use(TileSums(launch, &kernels::DeviceKernels::squared_error, *problem,
                      batch * launch.kernels().squared_error_tiles_per_image(*problem)));
}

}  // namespace

void Psnr::add(const ImagePair& pair, const ImageTally& tally) const {
  with_sums(pair, [&](const auto& sums) { tally.add(pair, scoring(pair), sums); });
}

at::Tensor squared_error_sums(const ImagePair& pair) {
  return with_sums(pair, [&](const auto& sums) { return to_tensor(sums, pair.y.size(0)); });
}

}  // namespace devmetrics::ops
