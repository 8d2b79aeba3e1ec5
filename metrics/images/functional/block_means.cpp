#include "metrics/images/functional/block_means.h"

#include <torch/csrc/autograd/custom_function.h>

namespace devmetrics::ops {
namespace {

struct BlockMeans : torch::autograd::Function<BlockMeans> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& planes,
                            const at::Tensor& means) {
    context->saved_data["odd"] = std::vector{planes.size(2) % 2, planes.size(3) % 2};
    return means.detach();
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    const std::vector odd = context->saved_data["odd"].toIntVector();
    const at::Tensor quarter = gradients[0].div(4);
    const at::Tensor whole =
        at::upsample_nearest2d(quarter, {2 * quarter.size(2), 2 * quarter.size(3)});
    return {odd[0] + odd[1] > 0 ? at::constant_pad_nd(whole, {0, odd[1], 0, odd[0]}) : whole, {}};
  }
};

}  // namespace

at::Tensor as_block_means(const at::Tensor& means, const at::Tensor& planes) {
  return BlockMeans::apply(planes, means);
}

}  // namespace devmetrics::ops
