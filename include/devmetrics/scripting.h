#pragma once

#include <span>

#include "devmetrics/metric_group.h"

// What the Python package needs in order to run a user's code as part of a metric; see
// docs/architecture.md. This header is internal, and may change in any release.
namespace devmetrics::detail {

struct Frozen;

/// One metric's data at one moment.
using Data = std::shared_ptr<const Frozen>;

/// While a StandIn exists, this thread's calls on the metric use a separate state in place of the
/// metric's own. That lets a group or a wrapper call a user's `update` and `compute`, and still
/// decide itself what is committed and what is reduced over ranks.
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

/// The merged data of `ranks`, or without them this rank's data on its own devices. A group gives
/// one entry for each member.
DEVMETRICS_API Data data_of(const Metric& metric, const std::optional<Ranks>& ranks);
DEVMETRICS_API std::vector<Data> data_of(const MetricGroup& group,
                                         const std::optional<Ranks>& ranks);

/// The accelerator last written to, or else the host.
DEVMETRICS_API c10::Device device_of(const Data& data);

DEVMETRICS_API Batch batch_of(const at::Tensor& y_pred, const at::Tensor& y,
                              const TypedBatch* typed, const UpdateOptions& options);

/// Updates the whole group in one commit. `taken` has an entry for each member. A member whose
/// entry is not null gets that data, and the others read the batch.
DEVMETRICS_API void add_to_members(MetricGroup& group, Batch batch, std::span<const Data> taken);

/// For a RunningWindow: adds one batch.
DEVMETRICS_API void add_to_window(Metric& window, const Data& taken);

/// For a metric with a base_metric: visits each state of that metric which its value is made from.
DEVMETRICS_API void for_each_part(const Metric& wrapper, const Data& data,
                                  const std::function<void(Data)>& visit);

/// For a SubgroupMetric: the labels and the counts of its groups.
DEVMETRICS_API std::pair<std::vector<GroupLabel>, at::Tensor> groups_in(const Metric& wrapper,
                                                                        const Data& data);

/// For an Interval or a Difference: its value, from a row for each state that for_each_part visits.
/// A range replaces all that it knows of the base metric's value.
DEVMETRICS_API at::Tensor estimate_from(const Metric& wrapper, const Data& data,
                                        const at::Tensor& values,
                                        const std::optional<std::pair<double, double>>& range);

/// The parts of a batch that only a few metrics read.
struct Extras {
  bool spacing = false;
  bool object_masks = false;
  bool keypoints = false;
  bool query_ids = false;  ///< The ids of flat rows say which query each is of, and may be names.
  bool named_labels = false;  ///< y_pred and y may hold names.

  void add(const Extras& other) {
    spacing |= other.spacing;
    object_masks |= other.object_masks;
    keypoints |= other.keypoints;
    query_ids |= other.query_ids;
    named_labels |= other.named_labels;
  }
};

/// What a metric's update() takes besides a pair.
struct Takes {
  bool groups = false;
  bool clusters = false;  ///< As its ids.
  bool second_model = false;
  Extras extras{};
};

DEVMETRICS_API Takes takes_of(const Metric& metric);

/// A metric that is given a row for each sample and each state, and that leaves its value to the
/// caller. A state is a kSum, kMinimum, kMaximum, kMoments or kList, whose rows settle its dtype
/// and shape; or a kFault, whose rows are booleans of any shape. An option that a saved state lacks
/// counts as having had its value in `defaults`.
DEVMETRICS_API std::unique_ptr<Metric> make_measured(std::string name, Settings settings,
                                                     Settings defaults, const Placement& placement,
                                                     const std::vector<StateSpec>& states);

/// A batch that a user's code reads. It has `rows` or else `take`.
struct DEVMETRICS_API ScriptedBatch : TypedBatch {
  int64_t size() const override { return samples; }

  int64_t samples = 0;
  std::span<at::Tensor> rows;  ///< For make_measured's metric, in the order of its states.
  /// What the samples at these indices add to the innermost metric, on `device`.
  std::function<Data(const std::vector<int64_t>&)> take;
  c10::Device device = c10::kCPU;
};

/// For make_measured's metric, or for one that splits the samples of any metric. `second` is for a
/// Difference.
DEVMETRICS_API void add_scripted(Metric& metric, ScriptedBatch& batch, ScriptedBatch* second,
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
