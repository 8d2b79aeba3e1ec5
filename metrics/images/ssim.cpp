#include "metrics/images/ssim.h"

#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/images/ssim_aten.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::ImageSum;
using kernels::SsimProblem;

// float32 keeps a variance to about 1e-7 of the squared span, which has to stay far below k2².
constexpr double kSmallestFloatK = 0.005;
constexpr double kWidestFloatSpan = 4;

// A c1 that rounds the luminance term to 1, and overflows nothing.
constexpr double kEndless = 0x1p70;

/// Everything but the memory.
SsimProblem describe(const SsimSpec& spec, const std::array<int64_t, 3>& window,
                     const ImagePair& pair) {
  const auto axis = [&](size_t index, int64_t size) {
    const int taps = static_cast<int>(window[index]);
    return kernels::Axis{.size = size,
                         .taps = taps,
                         .padding = spec.border == Border::kValid ? 0 : taps / 2,
                         .mirrors = spec.border == Border::kReflect};
  };
  const at::Tensor& y = pair.y;
  // Dividing c2 is the same as multiplying the variances.
  const auto pixels = static_cast<double>(c10::multiply_integers(window));
  const double correction = spec.sample_covariance ? pixels / (pixels - 1) : 1;
  const bool float_suffices = pair.fits_float() && std::min(spec.k1, spec.k2) >= kSmallestFloatK;
  return {.x = {},
          .y = {},
          .mask = {},
          .map = nullptr,
          .batch = y.size(0),
          .channels = pair.luma == LumaKind::kNone ? y.size(1) : 1,
          .depth = axis(0, y.dim() == 5 ? y.size(2) : 1),
          .height = axis(1, y.size(-2)),
          .width = axis(2, y.size(-1)),
          .in_double = !float_suffices && widest_float(y.device()) == at::kDouble,
          .taps = nullptr,
          .scale = 1 / pair.data_range,
          .c1 = spec.without_luminance ? kEndless : 2 * spec.k1 * spec.k1,
          .c2 = 2 * spec.k2 * spec.k2 / correction};
}

/// The pixels at the windows' centres. A window counts if the mask keeps that pixel.
at::Tensor at_centres(const SsimSpec& spec, at::Tensor pixels) {
  if (!pixels.defined() || spec.border != Border::kValid) return pixels;
  for (int64_t dim = 2; dim < pixels.dim(); ++dim) {
    const int64_t margin = spec.kernel_size[dim - 2] / 2;
    pixels = pixels.slice(dim, margin, pixels.size(dim) - margin);
  }
  return pixels;
}

/// The backward pass multiplies by the mask, which would let a NaN under it through.
at::Tensor finite_under_mask(const at::Tensor& image, const at::Tensor& mask) {
  if (!mask.defined() || !image.is_floating_point()) return image;
  if (image.is_cpu() && can_fuse(image) && image.sum().isfinite().item<bool>()) return image;
  return image.where(mask.ne(0), image.nan_to_num(0, 0, 0));
}

}  // namespace

/// One pair, set up for a kernel or for the ATen form.
class Ssim::Run {
 public:
  Run(const Ssim& op, const ImagePair& pair)
      : op_(op),
        pair_(pair),
        mask_(at_centres(op.spec_, pair.mask)),
        fused_(pair.can_fuse()),
        problem_(describe(op.spec_, op.window_.sizes(), pair)) {
    problem_.taps = op.window_.taps(problem_.in_double);
    if (!fused_) return;
    problem_.x = pair.view(pair.y_pred);
    problem_.y = pair.view(pair.y);
    if (mask_.defined()) problem_.mask = view_of(mask_);
    if (!pair.y.is_cpu()) make_room_for_taps();
  }

  /// Calls `use` with the sums of each image or of each channel, in whichever form they come.
  template <class Use>
  auto with_sums(bool per_channel, Use use) {
    const int64_t groups = problem_.batch * (per_channel ? problem_.channels : 1);
    if (!fused_) {
      const at::Tensor y = pair_.planes(pair_.y, dtype());
      const at::Tensor map = aten_form(y).map().reshape({groups, -1});
      return use(sums_aten(map, mask_, mask_.defined() ? at_centres(op_.spec_, y) : y));
    }
    if (pair_.y.is_cpu()) return use(on_cpu(groups));
    return use(on_device());
  }

  TileSums on_device() const {
    const DeviceLaunch launch(pair_.y.device(), pair_.op);
    return {launch, &kernels::DeviceKernels::ssim, problem_,
            problem_.batch * launch.kernels().ssim_tiles_per_image(problem_)};
  }

  at::Tensor map() {
    if (!fused_) return aten_form(pair_.planes(pair_.y, dtype())).map();
    allocate_map();
    with_sums(/*per_channel=*/false, [](const auto& /*sums*/) {});
    return map_;
  }

  std::array<at::Tensor, 2> gradients(const at::Tensor& given, std::array<bool, 2> wanted) const {
    const at::Tensor upstream = given.to(dtype()).expand_symint(map_shape(op_.spec_, pair_));
    const double gain = given.dim() == 0 ? 1 / static_cast<double>(problem_.outputs()) : 1;
    if (!fused_ || !can_fuse(upstream)) {
      const at::Tensor weights = gain == 1 ? upstream : upstream.mul(gain);
      return aten_form(pair_.planes(pair_.y, dtype()))
          .gradients(mask_.defined() ? weights.mul(mask_.ne(0)) : weights);
    }
    std::array<at::Tensor, 2> results;
    const auto allocate = [&](size_t which) -> void* {
      if (!wanted[which]) return nullptr;
      results[which] = at::empty(pair_.y.sizes(), options());
      return results[which].mutable_data_ptr();
    };
    const kernels::SsimGradientProblem problem{problem_, view_of(upstream), allocate(0),
                                               allocate(1), gain};
    if (pair_.y.is_cpu()) {
      kernels::cpu::run(problem);
    } else {
      const at::Tensor slopes = at::empty({problem_.outputs(), 4}, options());
      DeviceLaunch(pair_.y.device(), pair_.op)
          .run(&kernels::DeviceKernels::ssim_gradient, problem, slopes.mutable_data_ptr());
    }
    return results;
  }

 private:
  at::ScalarType dtype() const { return problem_.in_double ? at::kDouble : at::kFloat; }

  at::TensorOptions options() const { return at::device(pair_.y.device()).dtype(dtype()); }

  SsimAten aten_form(const at::Tensor& y) const {
    return {pair_.planes(pair_.y_pred, dtype()), y, pair_.mask, problem_};
  }

  void make_room_for_taps() {
    const DeviceLaunch launch(pair_.y.device(), pair_.op);
    const int64_t bytes = launch.kernels().ssim_spilled_bytes(problem_);
    if (bytes == 0) return;
    spilled_taps_ = launch.workspace<char>(bytes);
    problem_.spilled_taps = spilled_taps_.mutable_data_ptr();
  }

  void allocate_map() {
    map_ = at::empty_symint(map_shape(op_.spec_, pair_), options());
    problem_.map = map_.mutable_data_ptr();
  }

  std::vector<ImageSum> on_cpu(int64_t groups) {
    std::vector<ImageSum> sums = kernels::cpu::run(problem_, groups);
    const auto beyond_float = [&](const ImageSum& image) {
      return !std::isfinite(image.sum) ||
             (image.y_max - image.y_min) * problem_.scale > kWidestFloatSpan;
    };
    if (problem_.in_double || std::ranges::none_of(sums, beyond_float)) return sums;
    problem_.in_double = true;
    problem_.taps = op_.window_.taps(problem_.in_double);
    if (map_.defined()) allocate_map();
    return kernels::cpu::run(problem_, groups);
  }

  const Ssim& op_;
  const ImagePair& pair_;
  at::Tensor mask_;
  bool fused_;
  SsimProblem problem_;
  at::Tensor spilled_taps_;
  at::Tensor map_;
};

void Ssim::add(const ImagePair& pair, const ImageTally& tally) const {
  Run(*this, pair).with_sums(/*per_channel=*/false, [&](const auto& sums) {
    tally.add(pair, {.data_range = pair.data_range}, sums);
  });
}

at::Tensor Ssim::channel_sums(const ImagePair& pair) const {
  const int64_t batch = pair.y.size(0);
  const int64_t channels = pair.luma == LumaKind::kNone ? pair.y.size(1) : 1;
  return Run(*this, pair)
      .with_sums(/*per_channel=*/true,
                 [&](const auto& sums) { return to_tensor(sums, batch * channels); })
      .view({batch, channels, kSumColumns});
}

TileSums Ssim::tile_sums(const ImagePair& pair) const { return Run(*this, pair).on_device(); }

at::Tensor Ssim::mean_on_device(const ImagePair& pair, at::ScalarType dtype) const {
  at::Tensor mean = at::empty({}, pair.y.options().dtype(dtype));
  tile_sums(pair).fold(pair.y.size(0), {.mean = mean.mutable_data_ptr(),
                                        .is_mean_double = dtype == at::kDouble,
                                        .scoring = {.data_range = pair.data_range}});
  return mean;
}

at::Tensor Ssim::map(const ImagePair& pair) const { return Run(*this, pair).map(); }

std::array<at::Tensor, 2> Ssim::gradients(const ImagePair& pair, const at::Tensor& upstream,
                                          std::array<bool, 2> wanted) const {
  TORCH_INTERNAL_ASSERT(pair.luma == LumaKind::kNone);
  ImagePair finite = pair;
  finite.y_pred = finite_under_mask(pair.y_pred, pair.mask);
  finite.y = finite_under_mask(pair.y, pair.mask);
  return Run(*this, finite).gradients(upstream, wanted);
}

std::vector<c10::SymInt> map_shape(const SsimSpec& spec, const ImagePair& pair) {
  std::vector<c10::SymInt> shape = pair.y.sym_sizes().vec();
  if (pair.luma != LumaKind::kNone) shape[1] = 1;
  for (size_t axis = 0; spec.border == Border::kValid && axis < spec.kernel_size.size(); ++axis) {
    shape[2 + axis] += 1 - spec.kernel_size[axis];
  }
  return shape;
}

}  // namespace devmetrics::ops
