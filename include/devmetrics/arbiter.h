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
#include "devmetrics/kernel.h"
#include "devmetrics/ledger.h"
#include "devmetrics/policy.h"

namespace devmetrics {

template <class T>
concept TensorLike = std::same_as<std::remove_cvref_t<T>, at::Tensor>;

/// A kept Kernel, or a plain tensor, which is copied on each call that needs it elsewhere.
template <class T>
concept KernelLike = TensorLike<T> || std::same_as<std::remove_cvref_t<T>, Kernel>;

/// Decides from a Policy what moves where, moves it, and counts it. Safe to share between threads.
/// Copies of an arbiter share one ledger.
class DEVMETRICS_API DeviceArbiter {
 public:
  DeviceArbiter();
  explicit DeviceArbiter(Policy policy);

  /// The kernel and the inputs, in that order, on the device where the work runs.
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

  /// Places the inputs as for a kernel whose home is `home`, and returns where the work runs.
  c10::Device place_inputs(c10::Device home, std::span<at::Tensor> inputs) const;

  /// Keeps a copy of `tensor`, with its device as the home.
  Kernel keep(const at::Tensor& tensor) const;

  /// The kernel on `device`, in `dtype` or else its own. Each is made once.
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

  /// `tensor` on `device`; the same tensor if it is there.
  at::Tensor to(const at::Tensor& tensor, c10::Device device) const;

  /// Each tensor on `device`. Going to the host, the list waits once for each device it leaves.
  std::vector<at::Tensor> to(std::vector<at::Tensor> tensors, c10::Device device) const;

  Ledger ledger() const;
  const Policy& policy() const;

 private:
  struct Shared;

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
