#pragma once

#include "core/collectives.h"
#include "core/metric_core.h"

// From the state to the value. None of it runs under a lock.
namespace devmetrics::detail {

/// A metric, or a group's members, as ranks see them.
struct Party {
  Cores cores;
  std::vector<std::string> labels;  ///< One for each, to tell a group's members apart.
  DeviceArbiter arbiter;
  c10::Device home;

  static Party of(MetricCore* const& core) { return {{&core, 1}, {""}, core->arbiter, core->home}; }

  Collectives collectives(const Ranks& ranks) const;

  /// Each one's state on all the ranks together, on the host. `taken` gets what this rank gave.
  std::vector<State> reduced(const Collectives& ranks, std::vector<Frozen>* taken = nullptr) const;
};

/// Throws NotComputableError unless it has.
void require_samples(const std::string& metric, bool has_samples);

/// Throws for faults and for no data, then settles a reduced state and gives its warnings.
State concluded(MetricCore& core, State state);

/// Of a concluded state, with the warning for NaN.
at::Tensor value_of(MetricCore& core, const State& state);

/// A merged and settled state, on the accelerator last used unless the metric finishes on the host.
State state_on_device(const MetricCore& core, Frozen& data);

/// Whether it has a fault or no samples, as a tensor on its device.
at::Tensor is_spoilt(const State& state);

/// What Metric::compute_tensor gives.
at::Tensor value_on_device(const MetricCore& core, Frozen& data);

}  // namespace devmetrics::detail
