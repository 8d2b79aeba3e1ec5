#pragma once

#include <c10/core/impl/LocalDispatchKeySet.h>

#include <mutex>

#include "core/partials.h"
#include "core/snapshot.h"
#include "devmetrics/metric.h"

namespace devmetrics {

/// State must never join a graph, or be cast down.
struct PlainOps {
  c10::impl::ExcludeDispatchKeyGuard guard{c10::autograd_dispatch_keyset |
                                           c10::autocast_dispatch_keyset};
};

// The parts of loading that a group shares. `metric` and `what` start each message.
void bring_to_host(StateDict& dict, const std::string& metric, const DeviceArbiter& arbiter);
void check_checksum(const StateDict& dict, const std::string& what);
StateDict load_file(const std::filesystem::path& path, const std::string& metric);

struct Metric::Core {
  /// Held for every use of the state.
  class Access {
   public:
    explicit Access(Core& core) : lock_(core.mutex) {}

   private:
    std::scoped_lock<std::mutex> lock_;
    PlainOps plain_;
  };

  Core(std::shared_ptr<detail::Layout> declared, Settings options, c10::Device device,
       const DeviceArbiter& placer)
      : layout(std::move(declared)),
        settings(std::move(options)),
        arbiter(placer),
        home(device),
        partials(layout, placer) {}

  /// Takes the lock itself.
  Snapshot snapshot();

  /// Where the state is, and then the home. Takes the lock itself.
  std::vector<c10::Device> devices();

  /// The state of all ranks together, on the host. Takes the lock itself.
  State reduced(const Ranks& ranks);

  StateDict whole_job_dict(const State& reduced) const;

  /// With its token.
  std::shared_ptr<const SharedState> share(State state) const;

  const std::shared_ptr<detail::Layout> layout;  // clones share it, once it is complete
  const Settings settings;
  const DeviceArbiter arbiter;
  struct {
    bool masks = false;
    bool ids = false;
    bool groups = false;
    bool pieces = false;
    Inputs inputs = Inputs::kPair;
    std::vector<std::string> value_names;
    bool finishes_on_host = false;
    std::string why_nan;
  } traits;

  std::mutex mutex;
  c10::Device home;  // as it was named, so that index -1 keeps following the current device
  Partials partials;
  std::shared_ptr<const SharedState> shared;
  bool has_warned_of_nan = false;
  std::vector<size_t> unwarned;  // the slots of warnings not yet given
};

}  // namespace devmetrics
