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

  /// With its token.
  std::shared_ptr<const SharedState> share(State state) const;

  const std::shared_ptr<detail::Layout> layout;  // clones share it, once it is complete
  const Settings settings;
  const DeviceArbiter arbiter;
  struct {
    bool masks = false;
    bool ids = false;
  } takes;

  std::mutex mutex;
  c10::Device home;  // as it was named, so that index -1 keeps following the current device
  Partials partials;
  std::shared_ptr<const SharedState> shared;
  std::vector<size_t> unwarned;  // the slots of warnings not yet given
};

}  // namespace devmetrics
