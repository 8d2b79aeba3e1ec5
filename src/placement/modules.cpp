// DeviceArbiter::to for modules: the one file with their slow headers.
#include <ATen/ops/_has_compatible_shallow_copy_type.h>
#include <c10/core/InferenceMode.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/nn/module.h>

#include "devmetrics/arbiter.h"

namespace devmetrics {
namespace {

/// Tensors whose data is replaced, so that optimisers and other holders see the move.
class InPlaceMove {
 public:
  void add(const at::Tensor& tensor) {
    if (!tensor.defined()) return;
    holders_.push_back(tensor);
    if (tensor.is_leaf() && tensor.grad().defined()) holders_.push_back(tensor.grad());
  }

  /// Copies everything, `attributes` too, before it changes anything.
  void run(const DeviceArbiter& arbiter, const detail::Target& target,
           std::vector<c10::IValue>& attributes) const {
    std::vector<at::Tensor> data;
    data.reserve(holders_.size());
    for (const at::Tensor& holder : holders_) data.push_back(holder.detach());
    auto everything = std::tie(data, attributes);
    detail::change_tensors(everything,
                           [&](auto tensors) { detail::move(arbiter, tensors, target); });
    for (size_t i = 0; i < data.size(); ++i) {
      TORCH_CHECK(at::_has_compatible_shallow_copy_type(holders_[i], data[i]),
                  "to: torch cannot move a C++ module from ", holders_[i].device(), " to ",
                  data[i].device(), " in place; build it on that device");
    }
    for (size_t i = 0; i < data.size(); ++i) {
      if (target.copies(holders_[i])) holders_[i].set_data(data[i]);
    }
  }

 private:
  std::vector<at::Tensor> holders_;
};

}  // namespace

std::vector<at::Tensor> DeviceArbiter::tensors_of(const torch::nn::Module& module) {
  std::vector<at::Tensor> tensors = module.parameters();
  std::ranges::move(module.buffers(), std::back_inserter(tensors));
  return tensors;
}

std::vector<at::Tensor> DeviceArbiter::tensors_of(const torch::jit::Module& module) {
  std::vector<at::Tensor> tensors;
  for (c10::IValue value : module.attributes()) {
    detail::for_each_tensor(value, [&](const at::Tensor& tensor) { tensors.push_back(tensor); });
  }
  return tensors;
}

void DeviceArbiter::move_module(torch::nn::Module& module, const detail::Target& target) const {
  const c10::InferenceMode trainable(false);
  InPlaceMove move;
  for (const at::Tensor& tensor : tensors_of(module)) move.add(tensor);
  std::vector<c10::IValue> none;
  move.run(*this, target, none);
}

void DeviceArbiter::move_module(torch::jit::Module& module, const detail::Target& target) const {
  const c10::InferenceMode trainable(false);
  InPlaceMove move;
  std::vector<std::pair<c10::intrusive_ptr<c10::ivalue::Object>, size_t>> slots;
  std::vector<c10::IValue> attributes;
  for (const torch::jit::Module& each : module.modules()) {
    const auto object = each._ivalue();
    for (size_t slot = 0; slot < object->slots().size(); ++slot) {
      const c10::IValue& value = object->getSlot(slot);
      if (value.isTensor()) {
        move.add(value.toTensor());
      } else if (!value.isObject()) {
        slots.emplace_back(object, slot);
        attributes.push_back(value);
      }
    }
  }
  move.run(*this, target, attributes);
  for (size_t i = 0; i < slots.size(); ++i) slots[i].first->setSlot(slots[i].second, attributes[i]);
}

}  // namespace devmetrics
