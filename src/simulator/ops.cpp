// The simulator's ATen ops: allocation, views and copies by hand, and the rest by way of the CPU's.
#include <ATen/EmptyTensor.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/native_batch_norm.h>
#include <ATen/ops/set_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_native.h>
#include <ATen/record_function.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/InferenceMode.h>
#include <torch/library.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>

#include "on_cpu.h"
#include "timeline.h"

namespace sim {
namespace {

using at::Tensor;

/// Marks the simulator's own copies, which are neither counted nor seen by a profiler.
class Backstage {
 public:
  Backstage() { ++depth; }
  Backstage(const Backstage&) = delete;
  Backstage& operator=(const Backstage&) = delete;
  ~Backstage() { --depth; }

  static bool active() { return depth > 0; }

 private:
  static inline thread_local int depth = 0;
  at::DisableRecordFunctionGuard unseen_;
};

int stream_of(const Tensor& tensor) { return number_of(current_stream(tensor.device().index())); }

at::ScalarType allowed(std::optional<at::ScalarType> dtype) {
  static const bool no_float64 = std::getenv("SIM_NO_FLOAT64") != nullptr;
  TORCH_CHECK_TYPE(!no_float64 || dtype != at::kDouble, "sim has no float64");
  return c10::dtype_or_default(dtype);
}

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> dtype,
             std::optional<at::Layout> /*layout*/, std::optional<c10::Device> on,
             std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(on);
  return at::detail::empty_generic(sizes, c10::GetAllocator(kType), kKeys, allowed(dtype), format);
}

Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                     std::optional<at::ScalarType> dtype, std::optional<at::Layout> /*layout*/,
                     std::optional<c10::Device> on, std::optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard guard(on);
  return at::detail::empty_strided_generic(sizes, strides, c10::GetAllocator(kType), kKeys,
                                           allowed(dtype));
}

const Tensor& resize(const Tensor& tensor, c10::IntArrayRef sizes,
                     std::optional<at::MemoryFormat> format) {
  if (tensor.sizes() == sizes && !format) return tensor;
  const c10::DeviceGuard guard(tensor.device());
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  const size_t needed = (tensor.storage_offset() + tensor.numel()) * tensor.itemsize();
  const c10::Storage& storage = tensor.storage();
  if (needed > storage.nbytes()) {
    c10::DataPtr larger = c10::GetAllocator(kType)->allocate(needed);
    std::memcpy(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(needed);
  }
  if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
  return tensor;
}

void copy_now(const Tensor& from, const Tensor& to) {
  const Backstage backstage;
  to.copy_(from);
}

void copy_on_devices(const Tensor& from, const Tensor& to) {
  const auto timeline = Timeline::get();
  const int source = stream_of(from);
  const int destination = stream_of(to);
  ++(source == destination ? timeline->counts.ops : timeline->counts.device_to_device);
  // As on CUDA, it runs on the source's stream, and is ordered with the destination's.
  if (source != destination) timeline->block(source, timeline->record(destination));
  timeline->step(source, /*is_kernel=*/true);
  timeline->touch(from.const_data_ptr(), source, /*writes=*/false);
  timeline->touch(to.const_data_ptr(), source, /*writes=*/true);
  if (source != destination) timeline->block(destination, timeline->record(source));
  copy_now(on_cpu(from), on_cpu(to));
}

void copy_with_host(const Tensor& from, const Tensor& to, bool non_blocking) {
  const Tensor& on_host = from.is_cpu() ? from : to;
  const Tensor& on_device = from.is_cpu() ? to : from;
  const bool asynchronous = non_blocking && on_host.is_pinned();
  const int stream = stream_of(on_device);
  const auto timeline = Timeline::get();
  ++(from.is_cpu() ? timeline->counts.host_to_device : timeline->counts.device_to_host);
  // torch's pinned allocator holds a block until its copies end, and so does this.
  timeline->defer(stream, [source = on_cpu(from), destination = on_cpu(to),
                           held = on_host.storage()] { copy_now(source, destination); });
  timeline->touch(on_device.const_data_ptr(), stream, /*writes=*/from.is_cpu());
  if (asynchronous) return;
  timeline->count_wait(stream);
  timeline->complete(timeline->record(stream));
}

Tensor copy_from(const Tensor& from, const Tensor& to, bool non_blocking) {
  if (to.numel() == 0) return to;
  if (Backstage::active()) {
    copy_now(on_cpu(from), on_cpu(to));
  } else if (from.is_cpu() || to.is_cpu()) {
    copy_with_host(from, to, non_blocking);
  } else {
    copy_on_devices(from, to);
  }
  return to;
}

Tensor copy_from_and_resize(const Tensor& from, const Tensor& to) {
  return copy_from(from, to.resize_(from.sizes()), /*non_blocking=*/false);
}

void wait_for(int stream) {
  const auto timeline = Timeline::get();
  timeline->count_wait(stream);
  timeline->complete(timeline->record(stream));
}

at::Scalar read_scalar(const Tensor& tensor) {
  if (!Backstage::active()) {
    Timeline::get()->step(stream_of(tensor), /*is_kernel=*/true);
    Timeline::get()->touch(tensor.const_data_ptr(), stream_of(tensor), /*writes=*/false);
    wait_for(stream_of(tensor));
  }
  const Backstage backstage;
  return on_cpu(tensor).item();
}

/// One op on the current stream of its tensors' device.
class Step {
 public:
  explicit Step(std::string name) : name_(std::move(name)) {}

  void uses(const c10::IValue& value, bool writes) {
    if (value.isList()) {
      for (const c10::IValue& item : value.toListRef()) uses(item, writes);
    }
    if (!value.isTensor() || !value.toTensor().defined()) return;
    const Tensor& tensor = value.toTensor();
    if (tensor.is_cpu() && tensor.dim() == 0 && !writes) return;  // as CUDA allows
    if (!device_ && !tensor.is_cpu()) {
      const auto timeline = Timeline::get();
      ++timeline->counts.ops;
      timeline->step(stream_of(tensor), /*is_kernel=*/true);
    }
    TORCH_CHECK(device_.value_or(tensor.device()) == tensor.device(),
                "Expected all tensors to be on the same device, but found at least two devices, ",
                *device_, " and ", tensor.device(), ", in ", name_);
    device_ = tensor.device();
    if (tensor.is_cpu() || tensor.is_sparse()) return;
    Timeline::get()->touch(tensor.const_data_ptr(), stream_of(tensor), writes);
  }

  /// As on CUDA, an index may be on the host if what it indexes is not. It is copied up.
  void indexes_by(const c10::IValue& indices) {
    for (const c10::IValue& index : indices.toListRef()) {
      if (!index.isTensor() || !index.toTensor().defined()) continue;
      const Tensor& tensor = index.toTensor();
      const bool comes_up = tensor.is_cpu() && device_ && !device_->is_cpu();
      comes_up ? static_cast<void>(++Timeline::get()->counts.host_to_device) : uses(index, false);
      if (comes_up) waits();
    }
  }

  void waits() const {
    if (device_) wait_for(number_of(current_stream(device_->index())));
  }

 private:
  std::string name_;
  std::optional<c10::Device> device_;
};

Tensor convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                   c10::IntArrayRef stride, c10::IntArrayRef padding, c10::IntArrayRef dilation,
                   bool transposed, c10::IntArrayRef output_padding, int64_t groups) {
  const bool has_bias = bias && bias->defined();
  Step step("convolution");
  for (const Tensor& tensor : {input, weight, has_bias ? *bias : weight}) step.uses(tensor, false);
  const Backstage backstage;
  return at::convolution(on_cpu(input), on_cpu(weight), has_bias ? on_cpu(*bias) : Tensor(), stride,
                         padding, dilation, transposed, output_padding, groups)
      .to(input.device());
}

using Three = std::tuple<Tensor, Tensor, Tensor>;

Three on_device(const Three& results, c10::Device device) {
  const auto up = [&](const Tensor& each) { return each.defined() ? each.to(device) : each; };
  return {up(std::get<0>(results)), up(std::get<1>(results)), up(std::get<2>(results))};
}

Three convolution_backward(const Tensor& gradient, const Tensor& input, const Tensor& weight,
                           c10::IntArrayRef stride, c10::IntArrayRef padding,
                           c10::IntArrayRef dilation, bool transposed,
                           c10::IntArrayRef output_padding, int64_t groups,
                           std::array<bool, 3> wanted) {
  Step step("convolution_backward");
  for (const Tensor& tensor : {gradient, input, weight}) step.uses(tensor, false);
  const Backstage backstage;
  return on_device(at::convolution_backward(on_cpu(gradient), on_cpu(input), on_cpu(weight),
                                            gradient.sizes().slice(1, 1), stride, padding, dilation,
                                            transposed, output_padding, groups, wanted),
                   input.device());
}

// Its schema does not say that it writes the running statistics, so the fallback would lose them.
Three batch_norm(const Tensor& input, const std::optional<Tensor>& weight,
                 const std::optional<Tensor>& bias, const std::optional<Tensor>& mean,
                 const std::optional<Tensor>& variance, bool training, double momentum,
                 double epsilon) {
  Step step("batch_norm");
  const auto used = [&](const std::optional<Tensor>& tensor, bool writes) {
    step.uses(tensor, writes);
    return tensor && tensor->defined() ? on_cpu(*tensor) : Tensor();
  };
  const std::array all{used(input, false), used(weight, false), used(bias, false),
                       used(mean, training), used(variance, training)};
  const Backstage backstage;
  return on_device(
      at::native_batch_norm(all[0], all[1], all[2], all[3], all[4], training, momentum, epsilon),
      input.device());
}

void fallback(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  // Kept by hand: ops whose CUDA kernel reads back a size or a value.
  static const std::set<std::string> waiting{
      "aten::nonzero",    "aten::masked_select",      "aten::_unique2", "aten::_unique",
      "aten::unique_dim", "aten::unique_consecutive", "aten::bincount", "aten::equal"};
  const c10::FunctionSchema& schema = op.schema();
  const bool counted = !Backstage::active();
  Step step(schema.name());
  const auto values = torch::jit::last(*stack, schema.arguments().size());
  for (size_t i = 0; counted && i < values.size(); ++i) {
    const c10::AliasInfo* aliasing = schema.arguments()[i].alias_info();
    const bool is_index = values[i].isList() && schema.arguments()[i].name() == "indices";
    is_index ? step.indexes_by(values[i])
             : step.uses(values[i], aliasing != nullptr && aliasing->isWrite());
  }
  if (waiting.contains(schema.name())) step.waits();
  const Backstage backstage;
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
  if (!counted) return;
  for (const c10::IValue& result : torch::jit::last(*stack, schema.returns().size())) {
    if (result.isTensor() && result.toTensor().is_privateuseone()) step.uses(result, true);
  }
}

// torch's own fallback takes every tensor for a dense one.
void sparse_fallback(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  Step step(schema.name());
  std::vector<std::pair<Tensor, Tensor>> written;
  std::optional<c10::Device> device;
  auto value = stack->end() - std::ssize(schema.arguments());
  for (const c10::Argument& argument : schema.arguments()) {
    const bool writes = argument.alias_info() != nullptr && argument.alias_info()->isWrite();
    if (!Backstage::active()) step.uses(*value, writes);
    if (value->isTensor() && value->toTensor().is_privateuseone()) {
      const Backstage backstage;
      const Tensor original = value->toTensor();
      device = original.device();
      *value = original.cpu();
      if (writes) written.emplace_back(value->toTensor(), original);
    }
    ++value;
  }
  TORCH_CHECK_NOT_IMPLEMENTED(device, "sim has no sparse ", schema.name());
  const Backstage backstage;
  op.callBoxed(stack);
  for (const auto& [copy, original] : written)
    (original.is_sparse() ? original : original.resize_(copy.sizes())).copy_(copy);
  for (value = stack->end() - std::ssize(schema.returns()); value != stack->end(); ++value) {
    if (!value->isTensor() || !value->toTensor().defined()) continue;
    const auto same = std::ranges::find_if(
        written, [&](const auto& pair) { return pair.first.is_same(value->toTensor()); });
    *value = same != written.end() ? same->second : value->toTensor().to(*device);
  }
}

// As with CUDA, a parameter's data may be replaced across devices.
bool can_set_data(const Tensor& a, const Tensor& b) {
  const auto is_ours = [](const Tensor& tensor) {
    return tensor.is_cpu() || tensor.is_privateuseone();
  };
  return a.layout() == b.layout() && is_ours(a) && is_ours(b);
}

void record_stream(Tensor& tensor, c10::Stream stream) {
  Timeline::get()->keep_alive(tensor.const_data_ptr(), number_of(stream));
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {
  m.impl("empty.memory_format", empty);
  m.impl("empty_strided", empty_strided);
  m.impl("resize_", resize);
  m.impl("_copy_from", copy_from);
  m.impl("_copy_from_and_resize", copy_from_and_resize);
  m.impl("_local_scalar_dense", read_scalar);
  m.impl("as_strided", at::native::as_strided_tensorimpl);
  m.impl("view", at::native::view);
  m.impl("_reshape_alias", at::native::_reshape_alias);
  m.impl("unfold", at::native::unfold);
  m.impl("convolution_overrideable", convolution);
  m.impl("convolution_backward_overrideable", convolution_backward);
  m.impl("native_batch_norm", batch_norm);
  m.impl("_has_compatible_shallow_copy_type", can_set_data);
  m.impl("set_.source_Storage", at::native::set_);
  m.impl("set_.source_Storage_storage_offset", at::native::set_storage_cpu_);
  m.impl("set_.source_Tensor", at::native::set_tensor_);
  m.impl("record_stream", record_stream);
}

// copy_from resolves these bits itself. torch would do it with a copy, and so recurse without end.
TORCH_LIBRARY_IMPL(aten, Negative, m) {
  m.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Conjugate, m) {
  m.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(_, SparsePrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&sparse_fallback>());
}

// These have a form for any back end, which is for dense tensors alone and would come first.
TORCH_LIBRARY_IMPL(aten, SparsePrivateUse1, m) {
  for (const char* name : {"mm", "addmm", "add.Tensor", "add_.Tensor", "sub.Tensor", "mul.Tensor",
                           "mul_.Tensor", "div.Tensor", "neg", "sum", "sum.dim_IntList"})
    m.impl(name, torch::CppFunction::makeFromBoxedFunction<&sparse_fallback>());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&fallback>());
}

}  // namespace
}  // namespace sim
