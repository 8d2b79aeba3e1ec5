#pragma once

#include <c10/core/impl/LocalDispatchKeySet.h>

#include <atomic>

#include "core/partials.h"
#include "core/snapshot.h"
#include "core/statistic.h"
#include "devmetrics/scripting.h"
#include "placement/mutex.h"

namespace devmetrics::detail {

/// State must never join a graph, or be cast down.
struct PlainOps {
  c10::impl::ExcludeDispatchKeyGuard guard{c10::autograd_dispatch_keyset |
                                           c10::autocast_dispatch_keyset};
};

/// One metric's data on this rank at one moment. Later updates leave it as it is.
struct Frozen {
  std::vector<State> partials;
  std::shared_ptr<const SharedState> shared;
  c10::Device latest_device;
  int64_t version;
};

/// All of `data` on one device. It is only for reading, since it may share its tensors with `data`.
State as_one_state(const MetricCore& core, const Frozen& data, c10::Device device);

/// Whether a core is a metric's own, or else what a StandIn is for.
enum class Use : uint8_t { kOwn, kTakesBatch, kGivesValue };

/// The inside of a Metric. What stands above `mutex` does not change once it is constructed.
struct MetricCore {
  MetricCore(const Metric& owner, std::shared_ptr<Layout> declared, Settings options,
             const Placement& placement, Use purpose = Use::kOwn);

  Slot declare(StateSpec spec);
  Slot append(StateSpec spec);  ///< With no checks.
  MetricCore& own() const;
  const std::string& name() const { return layout->metric; }

  /// The partials of `data` as one state on `device`. It waits only if that is the host.
  State gathered(Frozen& data, c10::Device device) const;

  const Metric& metric;
  const std::shared_ptr<Layout> layout;  // clones share it
  const Settings settings;
  const DeviceArbiter arbiter;
  const Use use;
  Traits traits;
  const Definition* definition = nullptr;  // a user's metric has none
  std::shared_ptr<const Statistic> statistic;

  placement::Mutex mutex;
  Partials partials;
  std::shared_ptr<const SharedState> shared;
  std::vector<size_t> unwarned;  // the slots of warnings not yet given
  /// A random name for one version of the partials, from when that was first saved with sync.
  struct {
    int64_t version = -1;
    int64_t name = 0;
  } origin;

  std::atomic<c10::Device> home;  // as it was named, so that index -1 follows the current device
  std::atomic<bool> has_warned_of_nan = false;
  std::atomic<int64_t> position = 0;  // of the next sample, if Traits::clusters
  std::atomic<int> stand_ins = 0;     // on all threads
};

/// Several metrics, or one. A metric may be listed twice.
using Cores = std::span<MetricCore* const>;

/// Held for every use of their states. Nothing runs under it but copies and additions of tensors
/// and, on a device, launches.
class Locks {
 public:
  explicit Locks(Cores cores);
  explicit Locks(MetricCore& core);
  Locks(const Locks&) = delete;
  Locks& operator=(const Locks&) = delete;
  ~Locks() { release(); }

 private:
  void release();

  c10::SmallVector<MetricCore*, 8> held_;
};

struct Party;

/// The core's way to the private and protected members of a metric or a group.
struct Inside {
  static MetricCore& core(const Metric& metric) { return *metric.core_; }
  /// The core with the data that this thread's calls reach.
  static MetricCore& current(const Metric& metric) {
    MetricCore& own = *metric.core_;
    return own.stand_ins.load(std::memory_order_relaxed) == 0 ? own : StandIn::in_place_of(own);
  }
  static Party party(const MetricGroup& group);
  static Cores distinct(const MetricGroup& group) { return group.distinct_; }
  static void check(const Metric& metric, const Batch& batch) { metric.check(batch); }
  static void accumulate(const Metric& metric, const Batch& batch, State& state) {
    metric.accumulate(batch, state);
  }
  static void settle(const Metric& metric, State& state) { metric.settle(state); }
  static at::Tensor finish(const Metric& metric, const State& state) {
    return metric.finish(state);
  }
  static State checked_state(const Metric& metric, const Ranks& ranks) {
    return metric.checked_state(ranks);
  }
  static Settings default_settings(const Metric& metric) { return metric.default_settings(); }
};

/// Throws unless the device can hold values.
c10::Device checked_home(const std::string& metric, c10::Device device);

// Each of these takes the locks, and finds or changes all the metrics at the same batch.
std::vector<Frozen> freeze(Cores cores);
void reset(Cores cores);
/// All or none. No metric is listed twice in `cores`.
void merge(Cores cores, Cores others);
/// Gives metrics that nobody else uses yet the data.
void restore(Cores cores, const std::vector<Frozen>& data);

/// Names a call in torch's profiler.
class Profiled {
 public:
  Profiled(std::string_view metric, const char* method);

 private:
  std::shared_ptr<void> record_;
};

}  // namespace devmetrics::detail
