#pragma once

#include <c10/core/Device.h>
#include <c10/util/ArrayRef.h>

#include <cstdint>
#include <string>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// What a Policy decides for given devices of a kernel and its inputs.
struct Decision {
  c10::Device device = c10::kCPU;  ///< Where the work runs.
  bool moves_kernel = false;
  bool moves_inputs = false;
  bool warns = false;
  bool refused = false;
  std::string reason;
};

/// A table that picks the device to run on, given the devices of an operation's kernel and inputs.
/// Here "kernel" means the tensor that the operation owns, such as a filter's window, and not
/// compiled code. For a metric, the kernel's device is the home device. A Policy only decides; a
/// DeviceArbiter moves the tensors.
class DEVMETRICS_API Policy {
 public:
  enum class KernelOn : uint8_t { kHost, kAccelerator, kAny };

  enum class InputsOn : uint8_t {
    kHost,
    kKernelDevice,      ///< All on the accelerator that holds the kernel.
    kOtherAccelerator,  ///< All on one accelerator that does not.
    kHostAndAccelerator,
    kTwoAccelerators,
  };

  enum class RunOn : uint8_t {
    kInputs,  ///< The first accelerator among the inputs, or else the host.
    kKernel,
    kNowhere,  ///< An error.
  };

  struct Row {
    KernelOn kernel;
    InputsOn inputs;
    RunOn run_on;
    std::string reason;
    bool warn = false;  ///< Once for each arbiter.
  };

  /// The default table.
  Policy() : Policy(std::vector<Row>()) {}

  /// `rows`, followed by the default table.
  explicit Policy(std::vector<Row> rows);

  /// A policy that never moves inputs. The kernel is copied to their device, even to the host.
  static Policy follow_inputs();

  /// A policy under which it is an error if inputs would have to move.
  static Policy strict();

  /// The first row that matches decides.
  const std::vector<Row>& rows() const { return rows_; }

  /// The devices must have their index; DeviceArbiter::explain fills it in.
  Decision decide(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) const;

 private:
  friend class DeviceArbiter;

  /// A decision without its text, which costs an allocation.
  struct Match {
    const Row* row;
    c10::Device device;
  };
  Match match(c10::Device kernel, c10::ArrayRef<c10::Device> inputs) const;

  std::vector<Row> rows_;
};

}  // namespace devmetrics
