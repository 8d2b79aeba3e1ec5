#include "metrics/perceptual/head.h"

#include <torch/csrc/autograd/custom_function.h>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"

namespace devmetrics::ops {
namespace {

using kernels::FeatureDistanceProblem;

/// The form in tensor ops, with a distance for each pixel.
at::Tensor pixel_distances(const at::Tensor& one, const at::Tensor& other,
                           const at::Tensor& weights) {
  const auto unit = [](const at::Tensor& features) {
    // The clamp keeps the gradient finite where all the features are 0.
    const at::Tensor lengths = features.square().sum(1, /*keepdim=*/true).clamp_min(1e-30).sqrt();
    return features.div(lengths.add(FeatureDistanceProblem::kEpsilon));
  };
  return unit(one).sub(unit(other)).square().mul(weights.view({-1, 1, 1})).sum(1);
}

/// Its features have their channels last.
struct FusedHead : torch::autograd::Function<FusedHead> {
  static FeatureDistanceProblem problem_of(const torch::autograd::variable_list& inputs,
                                           const at::Tensor& distances) {
    return {.features = {inputs[0].const_data_ptr<float>(), inputs[1].const_data_ptr<float>()},
            .weights = inputs[2].const_data_ptr<float>(),
            .pixels = distances.numel(),
            .channels = inputs[2].numel(),
            .distances = distances.mutable_data_ptr<float>(),
            .gradients = {}};
  }

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& one,
                            const at::Tensor& other, const at::Tensor& weights) {
    context->save_for_backward({one, other, weights});
    at::Tensor distances = one.new_empty({one.size(0), one.size(2), one.size(3)});
    kernels::cpu::run(problem_of({one, other, weights}, distances));
    return distances;
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 torch::autograd::variable_list outputs) {
    TORCH_CHECK_NOT_IMPLEMENTED(!at::GradMode::is_enabled(),
                                "LPIPS has no second derivative on the CPU; leave it out of the "
                                "term that create_graph differentiates");
    const torch::autograd::variable_list saved = context->get_saved_variables();
    const at::Tensor upstream = outputs[0].contiguous();
    FeatureDistanceProblem problem = problem_of(saved, upstream);
    torch::autograd::variable_list gradients(saved.size());
    for (size_t side = 0; side < 2; ++side) {
      if (!context->needs_input_grad(side)) continue;
      gradients[side] = at::empty_like(saved[side], at::MemoryFormat::ChannelsLast);
      problem.gradients[side] = gradients[side].mutable_data_ptr<float>();
    }
    if (gradients[0].defined() || gradients[1].defined()) kernels::cpu::run(problem);
    return gradients;
  }
};

}  // namespace

at::Tensor feature_distances(const at::Tensor& one, const at::Tensor& other,
                             const at::Tensor& weights) {
  constexpr auto kLast = at::MemoryFormat::ChannelsLast;
  const bool has_kernel = one.is_cpu() && can_fuse(one) && can_fuse(other);
  return (has_kernel ? FusedHead::apply(one.contiguous(kLast), other.contiguous(kLast), weights)
                     : pixel_distances(one, other, weights))
      .mean({1, 2});
}

}  // namespace devmetrics::ops
