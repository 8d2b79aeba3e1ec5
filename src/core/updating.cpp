#include "core/updating.h"

#include <algorithm>
#include <array>

#include "core/pieces.h"
#include "devmetrics/interrupt.h"
#include "ops/memory.h"
#include "ops/sum.h"
#include "ops/views.h"
#include "placement/devices.h"

namespace devmetrics::detail {
namespace {

void check_one_for_each(const std::string& metric, const char* name, const at::Tensor& values,
                        const Batch& batch, bool takes_bool) {
  ops::check_has_values(metric, name, values);
  TORCH_CHECK_TYPE(at::isIntegralType(values.scalar_type(), takes_bool), metric, ": ", name,
                   " has dtype ", ops::dtype_name(values.scalar_type()),
                   ", but must hold integers");
  TORCH_CHECK_VALUE(values.dim() == 1 && values.size(0) == samples_in(batch), metric, ": ", name,
                    " has shape ", values.sizes(), ", but ",
                    batch.typed != nullptr
                        ? c10::str("the batch has ", samples_in(batch), " samples")
                        : c10::str("y_pred has shape ", batch.y_pred.sizes()),
                    "; give one for each sample");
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
    TORCH_CHECK_TYPE(traits.takes_typed(), name, " takes tensors, not texts or boxes");
    TORCH_CHECK_TYPE(
        !is_weighted(batch), name,
        " takes no mask or weights with texts or boxes; leave the samples out of the batch");
  } else {
    ops::check_has_values(name, "y_pred", batch.y_pred);
    const bool needs_y = traits.inputs != Inputs::kOptionalY && traits.inputs != Inputs::kWeighted;
    if (batch.y.defined() || needs_y) ops::check_has_values(name, "y", batch.y);
    if (batch.mask.defined()) ops::check_has_values(name, "mask", batch.mask);
  }
  check_splitting(core, batch);
  core.statistic->check(batch);
  if (is_weighted(batch)) check_weighting(core, batch);
}

bool is_empty(const Batch& batch) {
  if (batch.typed != nullptr) return batch.typed->size() == 0;
  return batch.y_pred.dim() > 0 && batch.y_pred.size(0) == 0 &&
         (!batch.y.defined() || batch.y.dim() == 0 || batch.y.size(0) == 0);
}

c10::Device place(const DeviceArbiter& arbiter, c10::Device home, Batch& batch, bool moves_ids) {
  // One weight for a whole batch is often a number, which has no say in where the work runs.
  const bool is_number =
      batch.weights.defined() && batch.weights.dim() == 0 && batch.weights.is_cpu();
  std::array inputs{std::move(batch.y_pred), std::move(batch.y), std::move(batch.mask),
                    is_number ? at::Tensor() : std::move(batch.weights),
                    std::move(batch.splitting.y_pred_b)};
  const c10::Device device = arbiter.place_inputs(home, inputs);
  batch.splitting.y_pred_b = std::move(inputs[4]);
  batch.y_pred = std::move(inputs[0]);
  batch.y = std::move(inputs[1]);
  batch.mask = std::move(inputs[2]);
  batch.weights =
      is_number ? batch.y_pred.new_full({}, batch.weights.item<double>(), ops::widest_float(device))
                : std::move(inputs[3]);
  // Ids follow the work: they have no say in where it runs.
  if (batch.ids.defined() && moves_ids) batch.ids = arbiter.to(batch.ids, device);
  return batch.y_pred.device();
}

void read_once(const MetricCore& first, const Batch& batch, std::span<Delta> deltas) {
  const Statistic& statistic = *first.statistic;
  if (!is_weighted(batch) && statistic.read_whole(batch, deltas)) return;
  // Weights take tensor ops where a plain batch may have a kernel.
  const bool in_pieces =
      first.traits.pieces || (first.traits.weighs_in_pieces && is_weighted(batch));
  if (in_pieces && deltas.front().device().is_cpu() && batch.typed == nullptr) {
    const Pieces pieces(batch, /*may_cut=*/!has_own_mask(first.traits, batch));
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
    const at::Tensor& flag = on_host[{index}];
    if (!flag.defined() || *flag.const_data_ptr<int64_t>() == 0) return false;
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
  if (!core.traits.window && !core.layout->labels) return;
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  TORCH_CHECK(!stream || !placement::is_capturing(*stream), core.name(),
              core.traits.window ? ": update() cannot be captured in a graph, since a replay would "
                                   "not drop the oldest batch"
                                 : ": with groups=None, update() cannot be captured in a graph, "
                                   "since a replay would not look for new groups",
              "; update it outside the graph");
}

/// Each member of a group may fit, and not all of them.
void check_parts_fit(Cores cores, std::span<const Delta> deltas) {
  double numbers = 0;
  for (size_t i = 0; i < cores.size(); ++i) {
    if (cores[i]->layout->counted.index != 0) numbers += deltas[i].state_size();
  }
  ops::check_state_fits("MetricGroup", numbers, kTooManyParts);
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
    Batch placed = batch;
    if (batch.ids.defined()) placed.ids = arbiter().to(batch.ids, delta.device());
    Inside::accumulate(core_.metric, placed, scratch);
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

Batch batch_of(const at::Tensor& y_pred, const at::Tensor& y, const TypedBatch* typed,
               const UpdateOptions& options) {
  Batch batch{y_pred,          y,
              options.mask,    options.ids,
              options.groups,  typed,
              options.weights, {options.group_labels, options.y_pred_b, options.typed_b},
              options.spacing};
  if (batch.spacing.defined() && batch.spacing.dim() < 2 && y_pred.defined())
    batch.spacing = batch.spacing.reshape({1, -1}).expand({samples_in(batch), -1});
  return batch;
}

bool has_own_mask(const Traits& traits, const Batch& batch) {
  return traits.masks && batch.mask.defined() && (!traits.weights || batch.mask.dim() != 1);
}

void check_splitting(const MetricCore& core, const Batch& batch) {
  const std::string& name = core.name();
  const Traits& traits = core.traits;
  const bool has_second = batch.splitting.y_pred_b.defined() || batch.splitting.typed_b != nullptr;
  TORCH_CHECK_TYPE(has_second == traits.second_model, name,
                   has_second ? " takes the predictions of one model; put it in a Difference"
                              : ": y_pred_b is missing; call update(y_pred_a, y_pred_b, y)");
  if (traits.groups) {
    TORCH_CHECK_TYPE(batch.groups.defined(), name, ": groups is missing; give each sample's group");
    TORCH_CHECK_TYPE(traits.labels || batch.splitting.labels.empty(), name,
                     ": groups holds names, but its groups are integers; use an index in place of "
                     "a name, or a SubgroupMetric with groups=None");
    check_one_for_each(name, "groups", batch.groups, batch, /*takes_bool=*/true);
  }
  if (!batch.ids.defined()) return;
  TORCH_CHECK_VALUE(traits.ids, name,
                    ": ids were given, but no sample's score is kept; construct it with "
                    "per_sample=True, if it has that option, or put it in an Interval");
  check_one_for_each(name, "ids", batch.ids, batch, /*takes_bool=*/false);
}

void update(Cores cores, Batch& batch, const DeviceArbiter& arbiter, c10::Device home,
            const Additions* others) {
  bool all_on_host = true;
  bool selects = false;
  bool moves_ids = true;
  bool takes_spacing = false;
  for (const MetricCore* core : cores) {
    if (core->traits.inputs == Inputs::kWeighted && batch.weights.defined()) {
      TORCH_CHECK_TYPE(!batch.y.defined(), core->name(),
                       ": the weights were given twice, as y and as weights");
      batch.y = std::exchange(batch.weights, {});
    }
    check_batch(*core, batch);
    all_on_host = all_on_host && core->traits.runs_on_host();
    selects = selects || needs_selection(core->traits, batch);
    moves_ids = moves_ids && !core->traits.splits_on_host && !core->traits.reads_on_host;
    takes_spacing = takes_spacing || core->traits.extras.spacing;
  }
  TORCH_CHECK_TYPE(!batch.spacing.defined() || takes_spacing || cores.empty(),
                   cores.front()->name(),
                   " takes no spacing, which is for the surface distances; leave it out");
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
  read_and_commit(cores, batch, all_on_host ? at::kCPU : place(arbiter, home, batch, moves_ids),
                  others);
}

void read_and_commit(Cores cores, Batch& batch, c10::Device device, const Additions* others) {
  const c10::OptionalDeviceGuard current(device.is_cpu() ? std::nullopt : std::optional(device));
  c10::SmallVector<Delta, 1> deltas;
  deltas.reserve(cores.size());
  for (const MetricCore* core : cores)
    deltas.emplace_back(*core->statistic, core->traits.runs_on_host() ? at::kCPU : device);
  for (size_t first = 0, end = 1; first < cores.size(); first = end++) {
    const std::string& key = cores[first]->statistic->key();
    while (end < cores.size() && !key.empty() && cores[end]->statistic->key() == key) ++end;
    if (cores[first]->traits.clusters) batch.splitting.position = cores[first]->own().position;
    read_once(*cores[first], batch, {&deltas[first], end - first});
  }
  if (others == nullptr) {
    commit(cores, {deltas.data(), deltas.size()});
  } else {
    std::vector<MetricCore*> all(cores.begin(), cores.end());
    all.insert(all.end(), others->cores.begin(), others->cores.end());
    for (const Delta& delta : others->deltas) deltas.push_back(delta);
    commit(all, {deltas.data(), deltas.size()});
  }
  for (const MetricCore* core : cores) {
    if (core->traits.clusters) core->own().position += samples_in(batch);
  }
}

void commit(Cores cores, std::span<const Delta> deltas) {
  for (size_t i = 0; i < cores.size(); ++i) check_can_commit(*cores[i], deltas[i].device());
  if (cores.size() > 1) check_parts_fit(cores, deltas);
  Warnings warnings;
  {
    const Locks locks = cores.size() == 1 ? Locks(*cores.front()) : Locks(cores);
    write_deltas(cores, deltas, warnings);
  }
  give(warnings);
}

void add_to_scratch(const Statistic& statistic, const Batch& batch, State& state) {
  Delta delta(statistic, state.device());
  if (is_weighted(batch) || !statistic.read_whole(batch, {&delta, 1})) statistic.read(batch, delta);
  delta.prepare(state);
  delta.write(std::array{&state});
}

std::shared_ptr<const Statistic> statistic_of_methods(MetricCore& core) {
  return std::make_shared<Methods>(core);
}

std::shared_ptr<const Statistic> statistic_for_clone(MetricCore& clone,
                                                     const MetricCore& original) {
  const bool calls_methods = dynamic_cast<const Methods*>(original.statistic.get()) != nullptr;
  return calls_methods ? statistic_of_methods(clone) : original.statistic;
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
