// Gives torch's own CUDA ops their values on the stand-in, which cannot run torch's kernels. Each
// op first runs its real CUDA host code. If that launched a kernel, the op's CPU form then runs on
// the same memory, as the next step of the same stream. Loading this library turns it on.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/record_function.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <c10/util/ScopeExit.h>
#include <torch/library.h>

#include "machine.h"
#include "on_cpu.h"

namespace stand_in {
namespace {

using torch::jit::Stack;

thread_local bool is_inside_an_op = false;

/// Each CUDA tensor becomes `change(tensor)`, within lists too.
template <class Change>
c10::IValue with_tensors(const c10::IValue& value, c10::DeviceType type, Change change) {
  if (value.isTensor()) {
    const at::Tensor& tensor = value.toTensor();
    return tensor.defined() && tensor.device().type() == type ? change(tensor) : tensor;
  }
  if (!value.isList()) return value;
  c10::impl::GenericList list(value.toList().elementType());
  for (const c10::IValue& item : value.toListRef())
    list.push_back(with_tensors(item, type, change));
  return list;
}

Stack on_host(c10::ArrayRef<c10::IValue> values) {
  Stack aliases;
  for (const c10::IValue& value : values) {
    aliases.push_back(value.isDevice()      ? c10::Device(at::kCPU)
                      : value.isGenerator() ? c10::IValue()
                                            : with_tensors(value, at::kCUDA, sim::on_cpu));
  }
  return aliases;
}

/// No profiler, mode or autograd sees the work on the host.
struct Unseen {
  at::DisableRecordFunctionGuard unrecorded;
  c10::impl::ForceDispatchKeyGuard plain{
      c10::default_included_set,
      c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset};
};

void fill(const c10::IValue& result, const c10::IValue& value) {
  if (result.isTensor() && result.toTensor().defined() && !result.isSameIdentity(value)) {
    result.toTensor().copy_(value.toTensor());
  } else if (result.isList()) {
    for (size_t i = 0; i < result.toListRef().size(); ++i)
      fill(result.toListRef()[i], value.toListRef()[i]);
  }
}

c10::Stream stream_of(const Stack& arguments) {
  std::optional<c10::Device> device;
  for (const c10::IValue& value : arguments) {
    with_tensors(value, at::kCUDA, [&](const at::Tensor& tensor) {
      device = device.value_or(tensor.device());
      return tensor;
    });
  }
  return c10::impl::VirtualGuardImpl(at::kCUDA).getStream(device.value_or(at::kCUDA));
}

Stack last(const Stack& stack, size_t count) { return torch::jit::last(stack, count).vec(); }

class WithValues : public c10::OperatorKernel {
 public:
  explicit WithValues(c10::SafeKernelFunction real) : real_(std::move(real)) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack) const {
    if (is_inside_an_op) return real_.callBoxed(op, keys, stack);
    const Stack arguments = last(*stack, op.schema().arguments().size());
    const int64_t before = stand_in_passed_over();
    {
      is_inside_an_op = true;
      const auto leave = c10::make_scope_exit([] { is_inside_an_op = false; });
      real_.callBoxed(op, keys, stack);
    }
    if (stand_in_passed_over() == before) return;
    const Stack results = last(*stack, op.schema().returns().size());
    stand_in_enqueue(stream_of(arguments).native_handle(),
                     [op, inputs = on_host(arguments), outputs = on_host(results)] {
                       const Unseen unseen;
                       Stack values = inputs;
                       op.callBoxed(values);
                       for (size_t i = 0; i < outputs.size(); ++i) fill(outputs[i], values[i]);
                     });
  }

 private:
  c10::SafeKernelFunction real_;
};

/// For ops whose host code cannot run: it reads a kernel's result back (`kWaits`), or needs cuDNN.
template <bool kWaits>
void on_host_alone(const c10::OperatorHandle& op, Stack* stack) {
  const size_t count = op.schema().arguments().size();
  const c10::Stream stream = stream_of(last(*stack, count));
  if (kWaits) stream.synchronize();
  const Unseen unseen;
  Stack values = on_host(last(*stack, count));
  op.callBoxed(values);
  torch::jit::drop(*stack, count);
  for (const c10::IValue& value : values) {
    stack->push_back(with_tensors(value, at::kCPU, [&](const at::Tensor& tensor) {
      at::Tensor result = at::empty_strided(tensor.sizes(), tensor.strides(),
                                            tensor.options().device(stream.device()));
      sim::on_cpu(result).copy_(tensor);
      return result;
    }));
  }
}

bool reads_back(const c10::OperatorHandle& op) {
  // The tags say "may". Indexing does so by way of nonzero, and item() reads real memory.
  const std::string& name = op.operator_name().name;
  return (op.hasTag(at::Tag::dynamic_output_shape) || op.hasTag(at::Tag::data_dependent_output)) &&
         !op.schema().is_mutable() && name != "aten::index" && name != "aten::_local_scalar_dense";
}

TORCH_LIBRARY_IMPL(aten, CUDA, m) {
  struct : c10::WarningHandler {
    void process(const c10::Warning& /*warning*/) override {}
  } silence;  // torch warns of a kernel that replaces another
  const c10::WarningUtils::WarningHandlerGuard quiet(&silence);

  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const std::optional<c10::OperatorHandle> op = dispatcher.findSchema(name);
    if (!op || !name.name.starts_with("aten::")) continue;
    const std::string full = c10::toString(name);
    if (full == "aten::convolution" || full == "aten::convolution_backward") {
      m.impl(full.c_str(), torch::CppFunction::makeFromBoxedFunction<on_host_alone<false>>());
    } else if (!op->hasKernelForDispatchKey(c10::DispatchKey::CUDA) && full != "aten::copy_") {
      continue;  // it is made of other ops
    } else if (reads_back(*op)) {
      m.impl(full.c_str(), torch::CppFunction::makeFromBoxedFunction<on_host_alone<true>>());
    } else {
      m.impl(full.c_str(), torch::CppFunction::makeFromBoxedFunctor(std::make_unique<WithValues>(
                               op->getComputedKernelForDispatchKey(c10::DispatchKey::CUDA))));
    }
  }
}

}  // namespace
}  // namespace stand_in
