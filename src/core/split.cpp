#include "core/split.h"

#include <ATen/ops/tensor.h>

#include <map>

#include "core/pieces.h"
#include "core/updating.h"
#include "devmetrics/boxes.h"
#include "devmetrics/interrupt.h"
#include "devmetrics/texts.h"
#include "ops/memory.h"
#include "ops/views.h"

namespace devmetrics::detail {
namespace {

const ScriptedBatch* scripted(const Batch& batch) {
  return dynamic_cast<const ScriptedBatch*>(batch.typed);
}

template <class T>
std::vector<T> entries_at(const std::vector<T>& all, const std::vector<int64_t>& indices) {
  std::vector<T> chosen;
  chosen.reserve(indices.size());
  for (const int64_t index : indices) chosen.push_back(all[index]);
  return chosen;
}

std::unique_ptr<TypedBatch> typed_at(const TypedBatch& batch, const std::vector<int64_t>& indices) {
  if (const auto* boxes = dynamic_cast<const Boxes*>(&batch))
    return std::make_unique<Boxes>(entries_at(boxes->y_pred, indices),
                                   entries_at(boxes->y, indices));
  const auto& texts = dynamic_cast<const Texts&>(batch);
  auto chosen = std::make_unique<Texts>();
  chosen->symbols = texts.symbols;
  if (detail::TextsInPlace::of(texts).empty()) {
    chosen->samples = entries_at(texts.samples, indices);
  } else {
    detail::TextsInPlace::of(*chosen) = entries_at(detail::TextsInPlace::of(texts), indices);
  }
  return chosen;
}

/// Parts, each with some of its samples. A part comes once, unless the samples must stay in order.
std::vector<std::pair<int64_t, std::vector<int64_t>>> members_of(const Partition& on_host,
                                                                 bool keeps_order) {
  const at::Tensor parts = on_host.of_samples.resolve_neg().contiguous();
  const int64_t count = on_host.count();
  std::vector<std::pair<int64_t, std::vector<int64_t>>> members;
  std::map<int64_t, size_t> places;
  for (int64_t sample = 0; sample < parts.size(0); ++sample) {
    const int64_t part = parts.const_data_ptr<int64_t>()[sample];
    if (part < 0 || part >= count) continue;
    if (keeps_order && !places.contains(part)) places.clear();
    const auto [place, is_new] = places.emplace(part, members.size());
    if (is_new) members.emplace_back(part, std::vector<int64_t>());
    members[place->second].second.push_back(sample);
  }
  return members;
}

}  // namespace

Split::Split(Setup& setup) : Fanned(setup) {
  const Traits& theirs = base().traits;
  Traits& traits = setup.traits();
  traits.inputs = theirs.inputs;
  traits.weights = theirs.weights;
  traits.masks = theirs.masks && theirs.weights;
  traits.ids = theirs.ids;
  traits.splits_on_host = theirs.splits_on_host || !theirs.partitions;
  traits.clusters = theirs.clusters;
  traits.second_model = theirs.second_model;
  traits.extras = theirs.extras;
  traits.reads_on_host = theirs.reads_on_host;
  traits.finishes_on_host = true;
}

void Split::declare_parts(Setup& setup, const Axis& axis, const std::vector<std::string>& models) {
  models_ = models.size();
  const Layout& theirs = base_layout();
  double numbers = 0;
  for (const std::string& model : models) {
    for (StateSpec spec : theirs.specs) {
      if (gets_axis(spec.kind) && !axis.size) spec = as_optional(spec);
      if (gets_axis(spec.kind) && spec.shape) {
        spec.shape->insert(spec.shape->begin(), *axis.size);
        numbers += static_cast<double>(c10::multiply_integers(*spec.shape));
      }
      setup.declare_copy(model, spec);
    }
  }
  ops::check_state_fits(name(), numbers, kTooManyParts);

  Layout& own = setup.layout();
  own.counted = {first_slot_of(0).index + theirs.counted.index};
  for (size_t model = 0; model < models_; ++model) {
    const size_t first = first_slot_of(model).index;
    for (size_t i = 0; i < theirs.specs.size(); ++i) {
      // A base that is split itself has tags, which are lists too but need none of their own.
      const bool is_tagged = theirs.tags.contains(i);
      if (theirs.specs[i].kind != StateKind::kList || (!is_tagged && !theirs.tags.empty()))
        continue;
      const std::string tag = theirs.specs[i].name + "@" + axis.name;
      std::vector<Slot> tags{
          setup.declare_copy(models[model], StateSpec::list(tag, axis.tag_dtype))};
      if (is_tagged) {
        for (const Slot inner : theirs.tags.at(i)) tags.push_back({first + inner.index});
      }
      own.tags[first + i] = std::move(tags);
    }
  }
  if (!axis.size)
    own.labels =
        setup.declare_copy(axis.name, as_optional({"labels", StateKind::kLabels, at::kByte}));
}

void Split::share_with_equal(const Setting& axis) {
  const std::string& theirs = base().statistic->key();
  if (base().traits.partitions && !theirs.empty())
    share_as("split", axis, static_cast<int64_t>(models_), theirs);
}

Batch Split::for_base(const Batch& batch, size_t model) const {
  Batch own = batch;
  own.groups.reset();
  const bool has_flat_rows = base().traits.extras.query_ids && batch.y_pred.dim() == 1;
  if (uses_up_ids() && !has_flat_rows) own.ids.reset();
  if (models_ == 1) return own;
  if (model == 1) {
    own.y_pred = batch.splitting.y_pred_b;
    own.typed = batch.splitting.typed_b;
  }
  own.splitting = {};
  return own;
}

void Split::check(const Batch& batch) const {
  const int64_t samples = samples_in(batch);
  if (models_ > 1) {
    if (batch.typed == nullptr) ops::check_has_values(name(), "y_pred_b", batch.splitting.y_pred_b);
    const int64_t others = samples_in(for_base(batch, 1));
    TORCH_CHECK_VALUE(others == samples, name(), ": y_pred_a has ", samples,
                      " samples, but y_pred_b has ", others,
                      "; give both models' predictions for the same samples");
  }
  if (scripted(batch) != nullptr && scripted(batch)->take) return;
  for (size_t model = 0; model < models_; ++model) {
    const Batch own = for_base(batch, model);
    scripted(batch) != nullptr ? base().statistic->check(own) : Inside::check(*base_metric(), own);
  }
  const bool is_one_weight =
      base().traits.inputs == Inputs::kWeighted && batch.y.defined() && batch.y.dim() == 0;
  TORCH_CHECK_VALUE(
      !batch.y.defined() || is_one_weight || (batch.y.dim() > 0 && batch.y.size(0) == samples),
      name(), ": y has shape ", batch.y.sizes(), ", but must have a row for each sample");
}

at::Tensor Split::brought(const char* argument, const at::Tensor& values,
                          c10::Device device) const {
  TORCH_CHECK_VALUE(values.is_cpu() || !device.is_cpu() || base().traits.reads_on_host, name(),
                    ": ", argument, " is on ", values.device(),
                    ", but this batch is split on the host, and reading it there would wait for "
                    "that device; leave it on the host");
  return arbiter().to(values, device).to(at::kLong);
}

Delta::Scope Split::scope_of_base(const Delta::Scope& own, size_t model,
                                  const Partition& parts) const {
  return {base().statistic.get(), own.first_slot + first_slot_of(model).index, &parts};
}

void Split::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  const Traits& theirs = base().traits;
  const bool calls_back = scripted(batch) != nullptr && scripted(batch)->take;
  const bool on_host = calls_back || theirs.splits_on_host || !theirs.partitions;
  Partition parts = partition(batch, on_host ? at::kCPU : deltas.front().device(), deltas);
  if (const Partition* outer = deltas.front().partition()) {
    parts = outer->divided(parts);
  } else {
    for (Delta& delta : deltas) delta.count(State::kSamples, samples_in(batch));
  }
  const bool is_innermost = base().statistic->base_metric() == nullptr;
  for (size_t model = 0; model < models_; ++model) {
    const Batch own = for_base(batch, model);
    if (!on_host || !is_innermost) {
      read_together(own, parts, model, deltas);
      continue;
    }
    for (Delta& delta : deltas) delta.statistic<Split>().read_apart(own, parts, model, delta);
  }
}

void Split::read_together(const Batch& batch, const Partition& parts, size_t model,
                          std::span<Delta> deltas) const {
  Partition of_piece = parts;
  c10::SmallVector<Delta::Scope, 4> scopes;
  for (Delta& delta : deltas)
    delta.set_scope(delta.statistic<Split>().scope_of_base(scopes.emplace_back(delta.scope()),
                                                           model, of_piece));
  const Traits& theirs = base().traits;
  const bool may_cut = (theirs.pieces || theirs.weighs_in_pieces) &&
                       deltas.front().device().is_cpu() && batch.typed == nullptr &&
                       !has_own_mask(theirs, batch);
  const Pieces pieces(batch, may_cut);
  if (pieces.count() == 1) base().statistic->read_for_all(batch, deltas);
  for (int64_t i = 0; pieces.count() > 1 && i < pieces.count(); ++i) {
    allow_interrupt();
    of_piece.of_samples = pieces.piece_of(parts.of_samples, i);
    base().statistic->read_for_all(pieces[i], deltas);
  }
  for (size_t i = 0; i < deltas.size(); ++i) deltas[i].set_scope(scopes[i]);
}

void Split::read_apart(const Batch& batch, const Partition& parts, size_t model,
                       Delta& delta) const {
  // The order of the images settles ties between detections, and an interval joins its parts again.
  const auto members = members_of(parts, uses_up_ids() && base().traits.inputs == Inputs::kBoxes);
  std::vector<at::Tensor> indices;
  for (const auto& [part, samples] : members) {
    if (batch.typed == nullptr) indices.push_back(at::tensor(samples, at::kLong));
  }
  const std::vector<at::Tensor> nearby = arbiter().to(indices, delta.device());
  Partition placed = parts;
  if (parts.keys.defined()) placed.keys = arbiter().to(parts.keys, delta.device());
  const Delta::Scope own = delta.scope();
  delta.set_scope(scope_of_base(own, model, placed));
  size_t done = 0;
  for (const auto& [part, samples] : members) {
    allow_interrupt();
    if (const ScriptedBatch* script = scripted(batch)) {
      delta.add_to_part(part, as_one_state(base(), *script->take(samples), delta.device()));
    } else if (batch.typed != nullptr) {
      const auto typed = typed_at(*batch.typed, samples);
      delta.add_to_part(part,
                        read_alone({.y_pred = {}, .y = {}, .typed = typed.get()}, delta.device()));
    } else {
      const Batch some = samples_at(batch, indices[done], nearby[done], arbiter());
      Inside::check(*base_metric(), some);
      delta.add_to_part(part, read_alone(some, delta.device()));
    }
    ++done;
  }
  delta.set_scope(own);
}

at::Tensor Split::counts(const State& state, size_t model) const {
  const at::Tensor& all = state[{first_slot_of(model).index + base_layout().counted.index}];
  if (!all.defined()) return state[State::kSamples].new_zeros({WholeState::labels(state).size()});
  return all.dim() == 1 ? all : all.flatten(1).sum(1);
}

}  // namespace devmetrics::detail
