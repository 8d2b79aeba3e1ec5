#include "core/updating.h"

#include <algorithm>
#include <array>

#include "core/pieces.h"
#include "devmetrics/interrupt.h"
#include "ops/sum.h"
#include "ops/views.h"
#include "placement/devices.h"

namespace devmetrics::detail {
namespace {

void check_one_for_each(const std::string& metric, const char* name, const at::Tensor& values,
                        const at::Tensor& y_pred, bool takes_bool) {
  ops::check_has_values(metric, name, values);
  TORCH_CHECK_TYPE(at::isIntegralType(values.scalar_type(), takes_bool), metric, ": ", name,
                   " has dtype ", ops::dtype_name(values.scalar_type()),
                   ", but must hold integers");
  TORCH_CHECK_VALUE(y_pred.dim() > 0 && values.sizes() == y_pred.sizes().slice(0, 1), metric, ": ",
                    name, " has shape ", values.sizes(), ", but y_pred has shape ", y_pred.sizes(),
                    "; give one for each sample");
}

/// For the pixels of an image, say. One with a single dimension is for samples.
bool has_own_mask(const Traits& traits, const Batch& batch) {
  return traits.masks && batch.mask.defined() && (!traits.weights || batch.mask.dim() != 1);
}

/// Whether the core has to take the masked samples out of the batch for this metric.
bool needs_selection(const Traits& traits, const Batch& batch) {
  return batch.mask.defined() && !traits.weights && !traits.masks;
}

void check_weighting(const MetricCore& core, const Batch& batch) {
  const std::string& name = core.name();
  const at::DimVector units = core.statistic->units(batch);
  if (batch.weights.defined()) {
    TORCH_CHECK_TYPE(core.traits.weights, name,
                     " takes no weights; to leave samples out, pass a mask");
    check_weights(name, "weights", batch.weights, units);
  }
  if (!batch.mask.defined() || has_own_mask(core.traits, batch)) return;
  check_weights(name, "mask", batch.mask, units);
  if (!needs_selection(core.traits, batch)) return;
  TORCH_CHECK_VALUE(batch.mask.is_cpu(), name, ": mask is on ", batch.mask.device(),
                    ", and selecting by it would wait for that device; leave it on the host");
  TORCH_CHECK_VALUE(selects_samples(batch.mask, batch), name, ": mask has shape ",
                    batch.mask.sizes(),
                    ", but must have one entry for each row of y_pred and of y");
}

void check_batch(const MetricCore& core, const Batch& batch) {
  const std::string& name = core.name();
  const Traits& traits = core.traits;
  if (batch.typed != nullptr) {
    TORCH_CHECK_TYPE(traits.runs_on_host(), name, " takes tensors, not texts or boxes");
    return core.statistic->check(batch);
  }
  ops::check_has_values(name, "y_pred", batch.y_pred);
  const bool needs_y = traits.inputs != Inputs::kOptionalY && traits.inputs != Inputs::kWeighted;
  if (batch.y.defined() || needs_y) ops::check_has_values(name, "y", batch.y);
  if (batch.mask.defined()) ops::check_has_values(name, "mask", batch.mask);
  if (traits.groups) {
    TORCH_CHECK_TYPE(batch.groups.defined(), name, ": groups is missing; give each sample's group");
    check_one_for_each(name, "groups", batch.groups, batch.y_pred, /*takes_bool=*/true);
  }
  core.statistic->check(batch);
  if (is_weighted(batch)) check_weighting(core, batch);
  if (!batch.ids.defined()) return;
  TORCH_CHECK_VALUE(traits.ids, name,
                    ": ids were given, but no sample's score is kept; construct it with "
                    "per_sample=True, if it has that option");
  check_one_for_each(name, "ids", batch.ids, batch.y_pred, /*takes_bool=*/false);
}

bool is_empty(const Batch& batch) {
  if (batch.typed != nullptr) return batch.typed->size() == 0;
  return batch.y_pred.dim() > 0 && batch.y_pred.size(0) == 0 &&
         (!batch.y.defined() || batch.y.dim() == 0 || batch.y.size(0) == 0);
}

c10::Device place(const DeviceArbiter& arbiter, c10::Device home, Batch& batch) {
  // One weight for a whole batch is often a number, which has no say in where the work runs.
  const bool is_number =
      batch.weights.defined() && batch.weights.dim() == 0 && batch.weights.is_cpu();
  std::array inputs{std::move(batch.y_pred), std::move(batch.y), std::move(batch.mask),
                    is_number ? at::Tensor() : std::move(batch.weights)};
  const c10::Device device = arbiter.place_inputs(home, inputs);
  batch.y_pred = std::move(inputs[0]);
  batch.y = std::move(inputs[1]);
  batch.mask = std::move(inputs[2]);
  batch.weights =
      is_number ? batch.y_pred.new_full({}, batch.weights.item<double>(), ops::widest_float(device))
                : std::move(inputs[3]);
  // Ids follow the work: they have no say in where it runs.
  if (batch.ids.defined()) batch.ids = arbiter.to(batch.ids, device);
  return batch.y_pred.device();
}

void read_once(const MetricCore& first, const Batch& batch, std::span<Delta> deltas) {
  const Statistic& statistic = *first.statistic;
  // Weights take tensor ops where a plain batch may have a kernel.
  const bool in_pieces =
      first.traits.pieces || (first.traits.weighs_in_pieces && is_weighted(batch));
  if (in_pieces && deltas.front().device().is_cpu() && batch.typed == nullptr) {
    const Pieces pieces(batch, /*cuts_mask=*/!has_own_mask(first.traits, batch));
    for (int64_t i = 0; pieces.count() > 1 && i < pieces.count(); ++i) {
      allow_interrupt();
      statistic.read_for_all(pieces[i], deltas);
    }
    if (pieces.count() > 1) return;
  }
  statistic.read_for_all(batch, deltas);
}

using Warnings = std::vector<std::pair<const MetricCore*, size_t>>;

/// Under the lock.
void take_warnings(MetricCore& core, const State& on_host, Warnings& warnings) {
  std::erase_if(core.unwarned, [&](size_t index) {
    if (*on_host[{index}].const_data_ptr<int64_t>() == 0) return false;
    warnings.emplace_back(&core, index);
    return true;
  });
}

/// Not under the lock, since a program may handle warnings itself.
void give(const Warnings& warnings) {
  for (const auto& [core, index] : warnings)
    TORCH_WARN(core->name(), ": ", core->layout->specs[index].message);
}

void check_can_commit(const MetricCore& core, c10::Device device) {
  TORCH_CHECK(core.use != Use::kGivesValue, core.name(),
              ": its compute() called update(), but in a group or a wrapper it works on a copy of "
              "the data; update it beforehand");
  if (!core.traits.window) return;
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  TORCH_CHECK(!stream || !placement::is_capturing(*stream), core.name(),
              ": a window cannot be captured in a graph, since a replay would not move it on; "
              "update it outside the graph");
}

/// Under the lock. A stand-in leaves this to the commit that adds its data to the metric's own.
void move_window(MetricCore& core) {
  if (core.use != Use::kOwn) return;
  core.partials.age(*core.traits.window);
  if (!core.shared) return;
  SharedState older{WholeState::frozen(core.shared->state), core.shared->tokens};
  WholeState::age(older.state, *core.traits.window);
  core.shared = std::make_shared<SharedState>(std::move(older));
}

/// Under the locks. Whatever can go wrong does so before the first value is written.
void write_deltas(Cores cores, std::span<const Delta> deltas, Warnings& warnings) {
  c10::SmallVector<State*, 8> states;
  try {
    for (size_t i = 0; i < cores.size(); ++i) {
      State& state = *states.emplace_back(&cores[i]->partials.open(deltas[i].device()));
      cores[i]->partials.lend_agreed(state);
      if (cores[i]->shared) WholeState::adopt_agreed(state, cores[i]->shared->state);
      deltas[i].prepare(state);
    }
    for (size_t i = 0; i < cores.size(); ++i) deltas[i].write({&states[i], states.size() - i});
  } catch (...) {
    for (State* state : states) WholeState::roll_back(*state);
    throw;
  }
  for (size_t i = 0; i < cores.size(); ++i) {
    cores[i]->partials.close(*states[i]);
    if (deltas[i].device().is_cpu()) take_warnings(*cores[i], *states[i], warnings);
    if (cores[i]->traits.window) move_window(*cores[i]);
  }
}

class Methods final : public Statistic {
 public:
  explicit Methods(MetricCore& core) : Statistic(Setup(core, {})), core_(core) {}

  void check(const Batch& batch) const override { Inside::check(core_.metric, batch); }

  void read(const Batch& batch, Delta& delta) const override {
    State scratch = WholeState::scratch(core_.layout, delta.device());
    for (const auto& [slot, shape] : settled_so_far(scratch)) scratch.shaped(slot, shape);
    WholeState::keep(scratch);
    Inside::accumulate(core_.metric, batch, scratch);
    delta.add_all(scratch);
  }

 private:
  /// Gives `scratch` the agreed values, and returns the shapes that earlier batches have set.
  std::vector<std::pair<Slot, at::DimVector>> settled_so_far(State& scratch) const {
    std::vector<std::pair<Slot, at::DimVector>> shapes;
    const Locks locks(core_);
    core_.partials.lend_agreed(scratch);
    if (core_.shared) WholeState::adopt_agreed(scratch, core_.shared->state);
    const State* own = core_.partials.find(scratch.device());
    for (size_t i = 0; own != nullptr && i < layout().specs.size(); ++i) {
      if (const auto shape = WholeState::shape_of(*own, {i})) shapes.emplace_back(Slot{i}, *shape);
    }
    return shapes;
  }

  MetricCore& core_;
};

}  // namespace

void update(Cores cores, Batch& batch, const DeviceArbiter& arbiter, c10::Device home,
            const Additions* others) {
  bool all_on_host = true;
  bool selects = false;
  for (const MetricCore* core : cores) {
    if (core->traits.inputs == Inputs::kWeighted && batch.weights.defined()) {
      TORCH_CHECK_TYPE(!batch.y.defined(), core->name(),
                       ": the weights were given twice, as y and as weights");
      batch.y = std::exchange(batch.weights, {});
    }
    check_batch(*core, batch);
    all_on_host = all_on_host && core->traits.runs_on_host();
    selects = selects || needs_selection(core->traits, batch);
  }
  if (selects) {
    const PlainOps plain;
    batch = without_masked(batch, arbiter);
    for (const MetricCore* core : cores) check_batch(*core, batch);
  }
  if (is_empty(batch)) {
    if (others != nullptr) commit(others->cores, others->deltas);
    return;
  }
  const PlainOps plain;
  const c10::Device device = all_on_host ? at::kCPU : place(arbiter, home, batch);
  const c10::OptionalDeviceGuard current(device.is_cpu() ? std::nullopt : std::optional(device));

  c10::SmallVector<Delta, 1> deltas;
  deltas.reserve(cores.size());
  for (const MetricCore* core : cores)
    deltas.emplace_back(*core->statistic, core->traits.runs_on_host() ? at::kCPU : device);
  for (size_t first = 0, end = 1; first < cores.size(); first = end++) {
    const std::string& key = cores[first]->statistic->key();
    while (end < cores.size() && !key.empty() && cores[end]->statistic->key() == key) ++end;
    read_once(*cores[first], batch, {&deltas[first], end - first});
  }
  if (others == nullptr) return commit(cores, {deltas.data(), deltas.size()});
  std::vector<MetricCore*> all(cores.begin(), cores.end());
  all.insert(all.end(), others->cores.begin(), others->cores.end());
  for (const Delta& delta : others->deltas) deltas.push_back(delta);
  commit(all, {deltas.data(), deltas.size()});
}

void commit(Cores cores, std::span<const Delta> deltas) {
  for (size_t i = 0; i < cores.size(); ++i) check_can_commit(*cores[i], deltas[i].device());
  Warnings warnings;
  {
    const Locks locks = cores.size() == 1 ? Locks(*cores.front()) : Locks(cores);
    write_deltas(cores, deltas, warnings);
  }
  give(warnings);
}

void add_to_scratch(const Statistic& statistic, const Batch& batch, State& state) {
  Delta delta(statistic, state.device());
  statistic.read(batch, delta);
  delta.prepare(state);
  delta.write(std::array{&state});
}

std::shared_ptr<const Statistic> statistic_of_methods(MetricCore& core) {
  return std::make_shared<Methods>(core);
}

void give_warnings(MetricCore& core, const State& on_host) {
  Warnings warnings;
  {
    const Locks locks(core);
    take_warnings(core, on_host, warnings);
  }
  give(warnings);
}

}  // namespace devmetrics::detail
