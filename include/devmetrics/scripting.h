#pragma once

#include <span>

#include "devmetrics/metric_group.h"

// What the Python package needs in order to run a user's code as part of a metric. The core never
// calls that code. Nothing here is for programs: it may change in any release.
namespace devmetrics::detail {

struct Frozen;

/// One metric's data at one moment.
using Data = std::shared_ptr<const Frozen>;

/// While it lives, this thread's calls on the metric reach other data than the metric's own. That
/// lets a group or a wrapper call a user's `update` and `compute`, and still decide itself what is
/// committed and what is reduced over ranks.
class DEVMETRICS_API StandIn {
 public:
  /// With no data, to take a batch.
  StandIn(const Metric& metric, const Placement& placement);
  /// To compute the value of `data`, with no other rank.
  StandIn(const Metric& metric, const Data& data);
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

  Data data() const;

  /// What this thread's calls reach: the core of the metric's latest stand-in, or else `own`.
  static MetricCore& in_place_of(MetricCore& own);

 private:
  std::unique_ptr<MetricCore> core_;
  const StandIn* earlier_ = nullptr;
};

/// Of all the ranks together; without any, this rank's data where it lies. A group gives one for
/// each member.
DEVMETRICS_API Data data_of(const Metric& metric, const std::optional<Ranks>& ranks);
DEVMETRICS_API std::vector<Data> data_of(const MetricGroup& group,
                                         const std::optional<Ranks>& ranks);

/// The accelerator last written to, or else the host.
DEVMETRICS_API c10::Device device_of(const Data& data);

/// One commit for the whole group. A member with an entry in `taken`, which has a place for each,
/// gets that. The others get the batch.
DEVMETRICS_API void add_to_members(MetricGroup& group, Batch batch, std::span<const Data> taken);

/// For a metric with a base_metric. Each entry is for one part, such as a group, and may be null.
DEVMETRICS_API void add_to_parts(Metric& wrapper, std::span<const Data> taken);
DEVMETRICS_API std::vector<Data> parts_of(const Metric& wrapper, const Data& data);

DEVMETRICS_API bool takes_groups(const Metric& metric);

/// A metric that is given a row for each sample and each state, and that leaves its value to the
/// caller. A state is a kSum, kMinimum, kMaximum, kMoments or kList, whose rows settle its dtype
/// and shape; or a kFault, whose rows are booleans of any shape. An option that a saved state lacks
/// counts as having had its value in `defaults`.
DEVMETRICS_API std::unique_ptr<Metric> make_measured(std::string name, Settings settings,
                                                     Settings defaults, const Placement& placement,
                                                     const std::vector<StateSpec>& states);

/// The rows are in the order of the states, and there are `samples` of each. Of the options it
/// takes the mask and the weights.
DEVMETRICS_API void add_rows(Metric& measured, std::span<at::Tensor> rows, int64_t samples,
                             const UpdateOptions& options);

struct Measures {
  at::Tensor samples;
  /// In their order, without the faults. Moments of (N, D) rows have a first dimension of 1.
  std::vector<at::Tensor> states;
  at::Tensor is_spoilt;            ///< Whether a fault was flagged. With ranks it is undefined.
  c10::Device device = c10::kCPU;  ///< Where the value belongs.
};

/// With ranks, it waits and throws as Metric::compute does. Without, as Metric::compute_tensor.
DEVMETRICS_API Measures measures_of(const Metric& measured, const std::optional<Ranks>& ranks);

}  // namespace devmetrics::detail
