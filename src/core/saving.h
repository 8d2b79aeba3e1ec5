#pragma once

#include <set>

#include "core/computing.h"

// Between metrics and StateDicts. `metric` and `what` start each message.
namespace devmetrics::detail {

/// A state with no data has no tensors, and a slot with no shape yet has none.
StateDict::Tensors tensors_of(const State& state);

/// The inverse, with checks. A slot that the metric has gained since the state was saved stays
/// blank. Unless that means the same as before, as for a flag, its name joins `unfilled`.
std::optional<State> state_from(const StateDict::Tensors& tensors,
                                const std::shared_ptr<const Layout>& layout,
                                const std::string& what, std::set<std::string>& unfilled);

/// One for each metric, all at the same batch. They have no format or checksum yet.
std::vector<StateDict> unsealed_dicts(const Party& party, const std::optional<Ranks>& sync);

/// Saved data that suits its metric.
struct Loaded {
  std::optional<State> own;
  std::shared_ptr<const SharedState> shared;
};

StateDict load_file(const std::filesystem::path& path, const std::string& metric);
void bring_to_host(StateDict& dict, const std::string& metric, const DeviceArbiter& arbiter);
void check_checksum(const StateDict& dict, const std::string& what);

/// Throws unless the dict, which is on the host, suits the metric.
Loaded checked(const MetricCore& core, const StateDict& dict, bool has_checksum);

/// Of all the metrics or of none.
void replace_data(Cores cores, std::span<const Loaded> data);

}  // namespace devmetrics::detail
