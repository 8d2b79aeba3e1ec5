#include "devmetrics/policy.h"

#include <c10/util/Exception.h>

#include <algorithm>
#include <sstream>

namespace devmetrics {
namespace {

using InputsOn = Policy::InputsOn;
using KernelOn = Policy::KernelOn;
using RunOn = Policy::RunOn;

bool same_device(c10::Device a, c10::Device b) { return a == b || (a.is_cpu() && b.is_cpu()); }

struct Situation {
  InputsOn inputs;
  c10::Device device;  // the first accelerator among the inputs, or else the host
};

Situation classify(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) {
  // With no inputs there is nothing to pull the work away from the kernel.
  c10::Device device = inputs.empty() && !kernel.is_cpu() ? kernel : c10::Device(c10::kCPU);
  bool any_on_host = false;
  for (const c10::Device input : inputs) {
    if (input.is_cpu()) {
      any_on_host = true;
    } else if (device.is_cpu()) {
      device = input;
    } else if (input != device) {
      return {InputsOn::kTwoAccelerators, device};
    }
  }
  if (device.is_cpu()) return {InputsOn::kHost, device};
  if (any_on_host) return {InputsOn::kHostAndAccelerator, device};
  return {device == kernel ? InputsOn::kKernelDevice : InputsOn::kOtherAccelerator, device};
}

std::string describe(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) {
  std::ostringstream text;
  text << "metric or owned tensors on " << kernel;
  for (const auto* input = inputs.begin(); input != inputs.end(); ++input) {
    if (std::find(inputs.begin(), input, *input) != input) continue;
    text << (input == inputs.begin() ? ", inputs on " : " and ") << *input;
  }
  return text.str();
}

}  // namespace

Policy::Policy(std::vector<Row> rows) : rows_(std::move(rows)) {
  rows_.insert(
      rows_.end(),
      {
          {KernelOn::kHost, InputsOn::kHost, RunOn::kInputs, "nothing moves"},
          {KernelOn::kAccelerator, InputsOn::kKernelDevice, RunOn::kInputs, "nothing moves"},
          {KernelOn::kHost, InputsOn::kOtherAccelerator, RunOn::kInputs,
           "the owned tensors are copied to the inputs' device, and the originals stay on the "
           "host"},
          {KernelOn::kAccelerator, InputsOn::kHost, RunOn::kKernel,
           "the inputs move up to that accelerator, which costs a copy a batch; to avoid it, "
           "create the inputs there, or keep the metric or the owned tensors on the cpu",
           /*warn=*/true},
          {KernelOn::kAccelerator, InputsOn::kOtherAccelerator, RunOn::kInputs,
           "the owned tensors are copied to the inputs' device, and the originals stay where they "
           "are"},
          {KernelOn::kAny, InputsOn::kHostAndAccelerator, RunOn::kInputs,
           "the inputs on the host move up to the other inputs' device, and the work runs there"},
          {KernelOn::kAny, InputsOn::kTwoAccelerators, RunOn::kNowhere,
           "the inputs are on two accelerators; move them to one first"},
      });
}

Policy Policy::follow_inputs() {
  return Policy({{KernelOn::kAccelerator, InputsOn::kHost, RunOn::kInputs,
                  "the owned tensors are copied to the host, where the inputs are"},
                 {KernelOn::kAny, InputsOn::kHostAndAccelerator, RunOn::kNowhere,
                  "the follow_inputs policy never moves inputs; put them on one device first"}});
}

Policy Policy::strict() {
  const char* reason = "the strict policy forbids moving inputs; put them on the accelerator first";
  return Policy({{KernelOn::kAccelerator, InputsOn::kHost, RunOn::kNowhere, reason},
                 {KernelOn::kAny, InputsOn::kHostAndAccelerator, RunOn::kNowhere, reason}});
}

Policy::Match Policy::match(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) const {
  const Situation situation = classify(kernel, inputs);
  const KernelOn kernel_on = kernel.is_cpu() ? KernelOn::kHost : KernelOn::kAccelerator;
  const auto row = std::ranges::find_if(rows_, [&](const Row& candidate) {
    return candidate.inputs == situation.inputs &&
           (candidate.kernel == kernel_on || candidate.kernel == KernelOn::kAny);
  });
  TORCH_INTERNAL_ASSERT(row != rows_.end(), "the default rows cover every situation");
  if (row->run_on != RunOn::kKernel) return {&*row, situation.device};
  return {&*row, kernel.is_cpu() ? c10::Device(c10::kCPU) : kernel};
}

Decision Policy::decide(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) const {
  const Match found = match(kernel, inputs);
  const bool refused = found.row->run_on == RunOn::kNowhere;
  const auto moves = [&](c10::Device from) { return !refused && !same_device(from, found.device); };
  return {.device = found.device,
          .moves_kernel = moves(kernel),
          .moves_inputs = std::ranges::any_of(inputs, moves),
          .warns = found.row->warn,
          .refused = refused,
          .reason = describe(kernel, inputs) + ": " + found.row->reason};
}

}  // namespace devmetrics
