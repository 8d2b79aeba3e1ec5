#pragma once

#include "core/metric_core.h"

// From update() to the state: check, place, read, commit.
namespace devmetrics::detail {

/// Deltas that are made already, one for each of the metrics.
struct Additions {
  std::vector<MetricCore*> cores;
  std::vector<Delta> deltas;
};

/// For the pixels of an image, say. A mask with a single dimension is for samples.
bool has_own_mask(const Traits& traits, const Batch& batch);

/// Throws unless the groups, the ids and the second model suit the metric and the batch.
void check_splitting(const MetricCore& core, const Batch& batch);

/// Adds the batch to all the metrics or to none. No metric is listed twice, and those with equal
/// keys are together. `others` are for other metrics, and are part of the same commit.
void update(Cores cores, Batch& batch, const DeviceArbiter& arbiter, c10::Device home,
            const Additions* others = nullptr);

/// The last two steps of an update, for a checked batch that is on `device`.
void read_and_commit(Cores cores, Batch& batch, c10::Device device,
                     const Additions* others = nullptr);

/// The last step of an update: adds each metric's delta under the locks, all or none.
void commit(Cores cores, std::span<const Delta> deltas);

/// Reads a checked and placed batch straight into a state that is no metric's.
void add_to_scratch(const Statistic& statistic, const Batch& batch, State& state);

/// The statistic of a user's metric, which calls its `check` and `accumulate`.
std::shared_ptr<const Statistic> statistic_of_methods(MetricCore& core);

/// That of a clone of `original`.
std::shared_ptr<const Statistic> statistic_for_clone(MetricCore& clone, const MetricCore& original);

/// Gives each warning that the state raises and that the metric has not given yet.
void give_warnings(MetricCore& core, const State& on_host);

}  // namespace devmetrics::detail
