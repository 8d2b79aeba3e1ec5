#include "metrics/perceptual/network.h"

#include <ATen/ATen.h>
#include <c10/core/InferenceMode.h>

#include <span>

#include "devmetrics/interrupt.h"
#include "metrics/perceptual/head.h"
#include "ops/views.h"
#include "placement/devices.h"

namespace devmetrics::ops {
namespace {

/// A convolution and its ReLU.
struct Layer {
  int index;  // in torchvision's `features`
  int64_t channels;
  int64_t pool;  // the side of the max pooling before it, or 0
  bool has_head;
  int64_t side = 3;
  int64_t stride = 1;
  int64_t padding = 1;
};

constexpr std::array<Layer, 5> kAlexNet{{{0, 64, 0, true, 11, 4, 2},
                                         {3, 192, 3, true, 5, 1, 2},
                                         {6, 384, 3, true},
                                         {8, 256, 0, true},
                                         {10, 256, 0, true}}};
constexpr std::array<Layer, 13> kVgg{{{0, 64, 0, false},
                                      {2, 64, 0, true},
                                      {5, 128, 2, false},
                                      {7, 128, 0, true},
                                      {10, 256, 2, false},
                                      {12, 256, 0, false},
                                      {14, 256, 0, true},
                                      {17, 512, 2, false},
                                      {19, 512, 0, false},
                                      {21, 512, 0, true},
                                      {24, 512, 2, false},
                                      {26, 512, 0, false},
                                      {28, 512, 0, true}}};

std::span<const Layer> layers_of(bool is_vgg) {
  if (is_vgg) return kVgg;
  return kAlexNet;
}

/// TensorFloat-32 would change the score in its third digit.
at::Tensor convolved(const at::Tensor& images, const at::Tensor& weight, const at::Tensor& bias,
                     const Layer& layer) {
  const at::Context& context = at::globalContext();
  return at::_convolution(
      images, weight, bias, {layer.stride, layer.stride}, {layer.padding, layer.padding}, {1, 1},
      /*transposed=*/false, {0, 0}, /*groups=*/1, context.benchmarkCuDNN(),
      context.deterministicCuDNN() || context.deterministicAlgorithms(), context.userEnabledCuDNN(),
      /*allow_tf32=*/false);
}

}  // namespace

PerceptualNetwork::PerceptualNetwork(std::string op, std::string_view net,
                                     std::function<detail::NamedTensors()> load,
                                     DeviceArbiter arbiter)
    : op_(std::move(op)),
      is_vgg_(net == "vgg"),
      load_(std::move(load)),
      arbiter_(std::move(arbiter)) {}

PerceptualNetwork::Weights PerceptualNetwork::loaded() const {
  TORCH_CHECK_VALUE(load_, op_,
                    ": backbone is unset; give a function that returns the network's weights");
  const detail::NamedTensors named = load_();
  const auto find = [&](const std::string& name, const std::string& other_name,
                        at::IntArrayRef shape) {
    const auto found = named.find(named.contains(name) ? name : other_name);
    TORCH_CHECK_VALUE(found != named.end() && found->second.sizes() == shape, op_,
                      ": backbone has no '", name, "' of shape ", shape, "; give the weights of ",
                      is_vgg_ ? "VGG-16" : "AlexNet",
                      " and of LPIPS's heads for it, or change net");
    check_has_values(op_, "backbone", found->second);
    const at::Tensor weight = arbiter_.to(found->second.detach(), at::kCPU);
    check_finite(op_, "backbone", weight);
    return weight.to(
        at::kFloat, false, /*copy=*/true,
        shape.size() == 4 ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous);
  };
  // From 0 to 1, these give ImageNet's standard colours.
  const at::Tensor deviations = at::tensor({0.229F, 0.224F, 0.225F}).view({3, 1, 1});
  Weights weights{deviations.reciprocal(),
                  at::tensor({-0.485F, -0.456F, -0.406F}).view({3, 1, 1}).div(deviations)};
  int64_t channels = 3;
  int heads = 0;
  for (const Layer& layer : layers_of(is_vgg_)) {
    const auto part = [&](const char* kind, at::IntArrayRef shape) {
      return find(c10::str("features.", layer.index, kind),
                  c10::str("net.slice", heads + 1, ".", layer.index, kind), shape);
    };
    weights.push_back(part(".weight", {layer.channels, channels, layer.side, layer.side}));
    weights.push_back(part(".bias", {layer.channels}));
    channels = layer.channels;
    if (!layer.has_head) continue;
    weights.push_back(find(c10::str("lin", heads, ".model.1.weight"),
                           c10::str("lins.", heads, ".model.1.weight"), {1, channels, 1, 1})
                          .flatten());
    ++heads;
  }
  return weights;
}

PerceptualNetwork::Weights PerceptualNetwork::weights_on(c10::Device device) const {
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  const std::pair key(device.str(), stream ? stream->id() : 0);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = copies_.find(key); found != copies_.end()) return found->second;
    // A capture has a stream of its own, and starts only once the device's earlier work is done.
    const auto other = copies_.lower_bound({key.first, INT64_MIN});
    if (stream && placement::is_capturing(*stream) && other != copies_.end() &&
        other->first.first == key.first)
      return other->second;
  }
  // Not under the lock, since loading may need Python's. A later loss may save these for autograd.
  const c10::InferenceMode ordinary(false);
  const at::NoGradGuard no_grad;
  Weights weights = device.is_cpu() ? loaded() : arbiter_.to(weights_on(at::kCPU), device);
  const std::scoped_lock lock(mutex_);
  return copies_.try_emplace(key, std::move(weights)).first->second;
}

at::Tensor PerceptualNetwork::distances(const at::Tensor& y_pred, const at::Tensor& y, double least,
                                        double range) const {
  const Weights weights = weights_on(y.device());
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  std::array sides{y_pred, y};
  for (at::Tensor& side : sides) {
    side = (side.scalar_type() == at::kDouble ? side : side.to(at::kFloat))
               .sub(least)
               .div(range)
               .to(at::kFloat);
    side = at::addcmul(weights[1], side, weights[0]).contiguous(at::MemoryFormat::ChannelsLast);
  }
  auto next = weights.begin() + 2;
  at::Tensor total;
  for (const Layer& layer : layers_of(is_vgg_)) {
    detail::allow_interrupt();
    for (at::Tensor& side : sides) {
      if (layer.pool > 0) side = at::max_pool2d(side, layer.pool, 2);
      side = convolved(side, next[0], next[1], layer).relu_();
    }
    next += 2;
    if (!layer.has_head) continue;
    const at::Tensor distance = feature_distances(sides[0], sides[1], *next++);
    total = total.defined() ? total.add(distance) : distance;
  }
  return total;
}

}  // namespace devmetrics::ops
