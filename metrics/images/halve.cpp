#include "metrics/images/halve.h"

#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/avg_pool3d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>

#include "kernels/cpu/launch.h"
#include "metrics/images/functional/block_means.h"
#include "ops/device_launch.h"
#include "ops/sum.h"

namespace devmetrics::ops {
namespace {

/// `images` has one or both of the pair's, or others of their shape.
std::vector<at::Tensor> halve_fused(const ImagePair& pair, at::TensorList images, OddSide odd_side,
                                    at::ScalarType dtype) {
  const at::Tensor& image = images.front();
  const auto axis = [&](int64_t size) {
    return kernels::HalvedAxis{
        .size = size,
        .outputs = (size + (odd_side == OddSide::kDrop && size > 1 ? 0 : 1)) / 2,
        .lead = odd_side == OddSide::kZero && size > 1 && size % 2 == 1 ? 1 : 0};
  };
  kernels::HalveProblem problem{.image = {},
                                .out = nullptr,
                                .batch = image.size(0),
                                .channels = pair.luma == LumaKind::kNone ? image.size(1) : 1,
                                .depth = axis(image.dim() == 5 ? image.size(2) : 1),
                                .height = axis(image.size(-2)),
                                .width = axis(image.size(-1)),
                                .in_double = dtype == at::kDouble};
  std::vector<int64_t> shape{problem.batch, problem.channels, problem.height.outputs,
                             problem.width.outputs};
  if (image.dim() == 5) shape.insert(shape.begin() + 2, problem.depth.outputs);
  kernels::HalveProblems problems{};
  std::vector<at::Tensor> results;
  for (const at::Tensor& each : images) {
    problem.image = pair.view(each);
    problem.out =
        results.emplace_back(at::empty(shape, image.options().dtype(dtype))).mutable_data_ptr();
    problems.each[problems.count++] = problem;
    if (image.is_cpu()) kernels::cpu::run(problem);
  }
  if (!image.is_cpu())
    DeviceLaunch(image.device(), pair.op).run(&kernels::DeviceKernels::halve, problems);
  return results;
}

at::ScalarType dtype_of_halves(const ImagePair& pair) {
  return pair.fits_float() ? at::kFloat : widest_float(pair.y.device());
}

at::Tensor halve_aten(const ImagePair& pair, at::Tensor planes, OddSide odd_side) {
  std::vector<int64_t> block;
  for (int64_t dim = 2; dim < planes.dim(); ++dim) {
    const c10::SymInt side = planes.sym_size(dim);
    block.push_back(side > 1 ? 2 : 1);
    if (odd_side == OddSide::kDrop || side == 1 || side % 2 == 0) continue;
    // Not the pool's ceil_mode, whose gradient Inductor gets wrong in the last line.
    const at::Tensor last = planes.slice(dim, -1);
    planes = odd_side == OddSide::kRepeat ? at::cat({planes, last}, dim)
                                          : at::cat({at::zeros_like(last), planes}, dim);
  }
  if (pair.can_fuse() && block == std::vector<int64_t>{2, 2}) {
    const ImagePair plain{{pair.op, 1}, planes, planes, {}};
    return as_block_means(halve_fused(plain, {planes}, OddSide::kDrop, planes.scalar_type())[0],
                          planes);
  }
  const std::vector<int64_t> no_padding(block.size());  // Inductor wants one for each axis
  return planes.dim() == 5 ? at::avg_pool3d(planes, block, block, no_padding)
                           : at::avg_pool2d(planes, block, block, no_padding);
}

at::Tensor halve(const ImagePair& pair, const at::Tensor& image, OddSide odd_side) {
  const at::ScalarType dtype = dtype_of_halves(pair);
  const bool needs_grad = pair.needs_grad() && image.requires_grad();
  return !needs_grad && pair.can_fuse() ? halve_fused(pair, {image}, odd_side, dtype)[0]
                                        : halve_aten(pair, pair.planes(image, dtype), odd_side);
}

at::Tensor halved_mask(const ImagePair& pair, OddSide odd_side) {
  if (!pair.mask.defined()) return {};
  const at::Tensor kept = pair.mask.scalar_type() == at::kChar ? pair.mask.ne(0) : pair.mask;
  return halve({{pair.op, 1}, kept, kept, {}}, kept, odd_side).ne(0);
}

}  // namespace

ImagePair halved(const ImagePair& pair, OddSide odd_side) {
  const std::vector<at::Tensor> halves =
      !pair.needs_grad() && pair.can_fuse()
          ? halve_fused(pair, {pair.y_pred, pair.y}, odd_side, dtype_of_halves(pair))
          : std::vector{halve(pair, pair.y_pred, odd_side), halve(pair, pair.y, odd_side)};
  return {{pair.op, pair.data_range}, halves[0], halves[1], halved_mask(pair, odd_side)};
}

}  // namespace devmetrics::ops
