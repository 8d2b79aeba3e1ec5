#pragma once

#include <c10/core/Device.h>
#include <c10/util/ArrayRef.h>

#include <cstdint>
#include <string>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// What a policy makes of one set of devices.
struct Decision {
  c10::Device device = c10::kCPU;  ///< Where the work runs.
  bool moves_kernel = false;
  bool moves_inputs = false;
  bool warns = false;
  bool refused = false;
  std::string reason;
};

/// A table from where a kernel and its inputs are to where the work runs. It touches no tensor and
/// no device. "Kernel" is the tensor that an operation owns, such as SSIM's window.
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

  /// The default table, after `rows`.
  explicit Policy(std::vector<Row> rows);

  /// Inputs never move: the kernel goes to them, even to the host.
  static Policy follow_inputs();

  /// What would move inputs is an error.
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
