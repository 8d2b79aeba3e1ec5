#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/DeviceGuard.h>
#include <c10/util/SmallVector.h>

#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "devmetrics/export.h"
#include "devmetrics/foreign_memory.h"
#include "devmetrics/kernel.h"
#include "devmetrics/ledger.h"
#include "devmetrics/nest.h"
#include "devmetrics/policy.h"
#include "devmetrics/target.h"

namespace torch::nn {
class Module;
}
namespace torch::jit {
struct Module;
}

namespace devmetrics {

class DeviceArbiter;

template <class Batches>
class Prefetch;

namespace detail {

class Uploader;

/// Resolves the device, and checks the dtype.
DEVMETRICS_API Target make_target(std::optional<c10::Device> device,
                                  std::optional<at::ScalarType> dtype, bool contiguous,
                                  bool is_nest);

/// Replaces each tensor that does not meet the target with a copy that does. `passed_over` counts
/// further tensors that already met it, for the ledger.
DEVMETRICS_API void move(const DeviceArbiter& arbiter, std::span<at::Tensor> tensors,
                         const Target& target, int64_t passed_over = 0);

/// A copy in torch's own, aligned memory.
DEVMETRICS_API at::Tensor copy_to_align(const DeviceArbiter& arbiter, const at::Tensor& tensor);

template <class T>
concept BareModule = std::derived_from<T, torch::nn::Module> || std::same_as<T, torch::jit::Module>;

/// A module, or a holder or pointer of one.
template <class T>
concept ModuleLike =
    BareModule<T> || BareModule<std::remove_cvref_t<decltype(*std::declval<T&>())>>;

template <class T>
auto& module_of(T& module) {
  if constexpr (BareModule<std::remove_const_t<T>>) {
    return module;
  } else {
    return *module;
  }
}

}  // namespace detail

template <class T>
concept TensorLike = std::same_as<std::remove_cvref_t<T>, at::Tensor>;

/// The tensor that an operation owns, such as a filter's window. It is a Kernel, which caches its
/// copies, or a plain tensor, which is copied on each call that needs it elsewhere.
template <class T>
concept KernelLike = TensorLike<T> || std::same_as<std::remove_cvref_t<T>, Kernel>;

/// Moves tensors between devices as a Policy says, and counts the copies in a Ledger. Threads may
/// share an arbiter, and copies of an arbiter share one ledger.
///
/// Here `kernel` means the tensor that an operation owns, such as a filter's window, and not
/// compiled code. Its home is the device that it is on.
class DEVMETRICS_API DeviceArbiter {
 public:
  DeviceArbiter();
  explicit DeviceArbiter(Policy policy);

  /// Returns a tuple of the kernel and the inputs, all on the device that the policy picks.
  template <KernelLike K, TensorLike... Inputs>
  auto place(const K& kernel, const Inputs&... inputs) const {
    std::array<at::Tensor, 1 + sizeof...(Inputs)> placed{at::Tensor(), inputs...};
    placed[0] = place_in(kernel, std::span(placed).subspan(1));
    return std::apply([](auto&... tensors) { return std::tuple(std::move(tensors)...); }, placed);
  }

  /// Wraps `function(kernel, arguments...)`. The wrapper places the kernel and the tensors among
  /// the arguments, and calls `function` with their device as the current one.
  template <class Function>
    requires(!KernelLike<Function>)
  auto place(Function function) const {
    return [arbiter = *this, function = std::move(function)](const KernelLike auto& kernel,
                                                             auto&&... arguments) {
      return arbiter.call_placed(function, kernel, std::forward<decltype(arguments)>(arguments)...);
    };
  }

  /// `place` for a list whose length is known at run time: replaces the inputs that move, and
  /// returns the placed kernel.
  at::Tensor place_in(const Kernel& kernel, std::span<at::Tensor> inputs) const;
  at::Tensor place_in(const at::Tensor& kernel, std::span<at::Tensor> inputs) const;

  /// Moves the inputs as `place` would for a kernel on `home`, and returns the device picked.
  c10::Device place_inputs(c10::Device home, std::span<at::Tensor> inputs) const;

  /// Returns a Kernel that owns a copy of `tensor`. Its home is the device of `tensor`.
  Kernel keep(const at::Tensor& tensor) const;

  /// The kernel's copy on `device`, in `dtype` if that is given. Each such copy is made only once.
  at::Tensor replica(const Kernel& kernel, c10::Device device,
                     std::optional<at::ScalarType> dtype = std::nullopt) const;

  /// The device that a name means now: index -1 is the calling thread's current device, and
  /// `cpu:0` is `cpu`. Throws c10::ValueError if there is no such device.
  static c10::Device resolve(c10::Device device);

  /// What `place` would do and why. Moves nothing, and reports a refusal instead of throwing it.
  template <class K, class... Inputs>
  Decision explain(const K& kernel, const Inputs&... inputs) const {
    return explain_devices(device_of(kernel), {device_of(inputs)...});
  }
  Decision explain_devices(c10::Device kernel, std::vector<c10::Device> inputs) const;

  /// Returns a tensor, or a nest of containers that hold tensors (see nest.h), on `device`. Each
  /// tensor is copied at most once. nullopt keeps the device or dtype, and in a nest `dtype`
  /// applies only to floating-point tensors. Tied tensors stay tied, and small tensors share one
  /// transfer. A move to the host waits once for each source device.
  template <class Nest>
    requires(!detail::ModuleLike<Nest>)
  Nest to(Nest nest, std::optional<c10::Device> device,
          std::optional<at::ScalarType> dtype = std::nullopt, bool contiguous = false) const {
    const detail::Target target = detail::make_target(device, dtype, contiguous, !TensorLike<Nest>);
    detail::change_tensors(nest, [&](auto tensors) { detail::move(*this, tensors, target); });
    return nest;
  }

  /// Moves a torch::nn or TorchScript module in place, with its gradients. If that fails, the
  /// module stays as it was. Members of a torch::nn module that are not registered do not move.
  template <detail::ModuleLike Module>
  Module& to(Module& module, std::optional<c10::Device> device,
             std::optional<at::ScalarType> dtype = std::nullopt, bool contiguous = false) const {
    move_module(detail::module_of(module), detail::make_target(device, dtype, contiguous, true));
    return module;
  }

  /// Whether `to` would copy anything, given the same arguments.
  template <class T>
  bool will_copy(const T& x, std::optional<c10::Device> device,
                 std::optional<at::ScalarType> dtype = std::nullopt,
                 bool contiguous = false) const {
    const detail::Target target = detail::make_target(device, dtype, contiguous, !TensorLike<T>);
    bool copies = false;
    auto nest = [&] {
      if constexpr (detail::ModuleLike<T>) {
        return tensors_of(detail::module_of(x));
      } else {
        return x;
      }
    }();
    detail::for_each_tensor(nest, [&](const at::Tensor& each) { copies |= target.copies(each); });
    return copies;
  }

  /// Returns a tensor over memory that torch did not allocate. It copies only for another device,
  /// dtype or layout, or for negative strides. Do not write to read-only memory through the tensor.
  at::Tensor borrow(const ForeignMemory& memory, std::optional<c10::Device> device = std::nullopt,
                    std::optional<at::ScalarType> dtype = std::nullopt,
                    bool contiguous = false) const;

  /// Returns a range of the same batches on `device`. While you use one batch, the next uploads on
  /// a side stream. The loader may reuse a batch's buffers when it is advanced. Include prefetch.h
  /// to call this.
  template <class Batches>
  Prefetch<Batches> prefetch(Batches&& batches, c10::Device device) const;

  Ledger ledger() const;
  const Policy& policy() const;

 private:
  friend class detail::Uploader;
  friend void detail::move(const DeviceArbiter&, std::span<at::Tensor>, const detail::Target&,
                           int64_t);
  friend at::Tensor detail::copy_to_align(const DeviceArbiter&, const at::Tensor&);
  struct Shared;

  void move_module(torch::nn::Module& module, const detail::Target& target) const;
  void move_module(torch::jit::Module& module, const detail::Target& target) const;
  static std::vector<at::Tensor> tensors_of(const torch::nn::Module& module);
  static std::vector<at::Tensor> tensors_of(const torch::jit::Module& module);

  static c10::Device device_of(c10::Device device) { return device; }
  static c10::Device device_of(const KernelLike auto& holder) { return holder.device(); }

  template <class Function, class K, class... Arguments>
  auto call_placed(const Function& function, const K& kernel, Arguments&&... arguments) const {
    c10::SmallVector<at::Tensor, sizeof...(Arguments) + 1> inputs;
    const auto collect = [&]<class T>(const T& argument) {
      if constexpr (TensorLike<T>) inputs.push_back(argument);
    };
    (collect(arguments), ...);
    const at::Tensor placed = place_in(kernel, {inputs.data(), inputs.size()});

    size_t next = 0;
    const auto substitute = [&]<class T>(T&& argument) -> decltype(auto) {
      if constexpr (TensorLike<T>) {
        return (inputs[next++]);
      } else {
        return std::forward<T>(argument);
      }
    };
    const c10::DeviceGuard current(placed.device());
    // Braces fix the order of evaluation, which `next` relies on.
    return std::apply(
        function,
        std::tuple<const at::Tensor&, decltype(substitute(std::forward<Arguments>(arguments)))...>{
            placed, substitute(std::forward<Arguments>(arguments))...});
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace devmetrics
