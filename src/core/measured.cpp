// The core of a metric that is written in Python.
#include <algorithm>
#include <cmath>

#include "core/computing.h"
#include "core/updating.h"
#include "devmetrics/scripting.h"
#include "ops/moments.h"
#include "ops/sum.h"
#include "ops/views.h"
#include "placement/devices.h"

namespace devmetrics::detail {
namespace {

enum Listed : uint8_t { kFloats, kIntegers, kBooleans };

/// The slots of one of the user's states.
struct Measure {
  StateKind kind;
  Slot values;
  Slot nan{};       // for all but lists, which keep NaN
  Slot integers{};  // a list has its integers and booleans apart, so that they stay exact
  Slot listed{};
};

[[noreturn]] void refuse(const std::string& metric) {
  C10_THROW_ERROR(NotImplementedError, metric + " is written in Python; call it from there");
}

/// For a sum or an extreme. A row that is left out is blank.
at::Tensor counted_rows(StateKind kind, const at::Tensor& rows, const Weights& weights) {
  if (kind == StateKind::kSum) return weights.applied(rows);
  return weights.cleaned(rows.to(ops::widest_float(rows.device())), blank_value(kind));
}

at::Tensor reduced_rows(StateKind kind, const at::Tensor& rows, const Weights& weights) {
  if (kind == StateKind::kSum) return ops::sum_of_rows(counted_rows(kind, rows, weights));
  if (kind == StateKind::kMinimum) return counted_rows(kind, rows, weights).amin(0);
  if (kind == StateKind::kMaximum) return counted_rows(kind, rows, weights).amax(0);
  const at::Tensor table = rows.dim() == 1 ? rows.unsqueeze(1) : rows;
  const at::Tensor moments =
      weights ? ops::weighted_moments(weights.cleaned(table.to(ops::widest_float(rows.device()))),
                                      weights.numbers())
              : ops::CentredRows(table).moments();
  return rows.dim() == 1 ? moments : moments.unsqueeze(0);
}

void add_to_parts(const Measure& measure, const at::Tensor& rows, const Weights& weights,
                  Delta& delta) {
  if (measure.kind != StateKind::kMoments)
    return delta.add_each(measure.values, counted_rows(measure.kind, rows, weights));
  const at::Tensor wide = weights.cleaned(rows.to(ops::widest_float(rows.device())));
  const at::Tensor amounts = weights ? weights.numbers() : wide.new_ones({wide.size(0)});
  rows.dim() == 1 ? delta.add_moments(measure.values, wide.unsqueeze(1), amounts)
                  : delta.add_moments(measure.values, wide.unsqueeze(0), amounts.unsqueeze(0));
}

void screen_for_nan(Slot slot, const at::Tensor& value, Delta& delta) {
  if (!value.is_cpu() || value.numel() > 1 || !placement::is_plain_memory(value))
    return delta.screen(slot, value.isnan());
  if (std::isnan(*value.const_data_ptr<double>())) delta.statistic().fail(slot);
}

/// The rows of a metric's states, as its `measure` gave them.
class MeasuredRows final : public Statistic {
 public:
  MeasuredRows(Setup& setup, const std::vector<StateSpec>& states) : Statistic(setup) {
    accept_weights(setup);
    measures_.reserve(states.size());
    for (const StateSpec& each : states) measures_.push_back(declare_measure(setup, each));
  }

  void check(const Batch& batch) const override {
    const auto* given = dynamic_cast<const ScriptedBatch*>(batch.typed);
    if (given == nullptr) refuse(name());
    for (size_t i = 0; i < measures_.size(); ++i) check_rows(measures_[i], given->rows[i]);
  }

  void read(const Batch& batch, Delta& delta) const override {
    const std::span<at::Tensor> rows = dynamic_cast<const ScriptedBatch&>(*batch.typed).rows;
    const int64_t samples = samples_in(batch);
    const Weights weights = weights_of(batch, {&delta, 1});
    // The user's faults come first, since they say more than the NaN that may follow from them.
    for (size_t i = 0; i < rows.size(); ++i) {
      if (measures_[i].kind != StateKind::kFault) continue;
      const bool has_rows = weights && rows[i].dim() > 0 && rows[i].size(0) == samples;
      delta.screen(measures_[i].values, has_rows ? weights.cleaned(rows[i]).ne(0) : rows[i]);
    }
    for (size_t i = 0; i < rows.size(); ++i) read_rows(measures_[i], rows[i], weights, delta);
    weights ? count(weights.kept, weights.values, delta) : delta.count(State::kSamples, samples);
  }

  Measures measures_in(const State& state) const {
    Measures all{total_weight(state).to(ops::widest_float(state.device())), {}, {}};
    for (const Measure& each : measures_) {
      if (each.kind != StateKind::kFault) all.states.push_back(value_in(state, each));
    }
    return all;
  }

 private:
  static Measure declare_measure(Setup& setup, const StateSpec& given) {
    const auto declare = [&](StateSpec spec) { return setup.declare(std::move(spec)); };
    if (given.kind == StateKind::kFault) return {given.kind, declare(given)};
    const std::string& name = given.name;
    Measure measure{given.kind,
                    declare({name, given.kind, at::kDouble, StateSpec::kFromFirstBatch})};
    if (given.kind != StateKind::kList) {
      measure.nan = declare(StateSpec::fault(
          name + ".nan", "measure gave NaN, or infinities that cancel, for '" + name + "'"));
      return measure;
    }
    setup.traits().finishes_on_host = true;
    setup.traits().sampling.kind = Sampling::Kind::kQuantile;
    measure.integers =
        declare(StateSpec::list(name + ".integers", at::kLong, StateSpec::kFromFirstBatch));
    measure.listed = declare(StateSpec::agreed(
        name + ".kind",
        "the kind of values in '" + name + "' (0 for floats, 1 for integers and 2 for booleans)"));
    return measure;
  }

  void check_rows(const Measure& measure, const at::Tensor& rows) const {
    const std::string& state = layout().specs[measure.values.index].name;
    ops::check_has_values(name(), state.c_str(), rows);
    ops::check_real(name(), state.c_str(), rows);
    if (measure.kind == StateKind::kFault) {
      TORCH_CHECK_TYPE(rows.scalar_type() == at::kBool, name(), ": measure gave the fault '", state,
                       "' as ", ops::dtype_name(rows.scalar_type()),
                       "; give booleans that are true where a value is bad");
      return;
    }
    TORCH_CHECK_VALUE(rows.numel() > 0, name(), ": measure gave '", state, "' the shape ",
                      rows.sizes(), ", so each row is empty; give at least one value in each");
    TORCH_CHECK_VALUE(measure.kind != StateKind::kMoments || rows.dim() <= 2, name(),
                      ": measure gave '", state, "' the shape ", rows.sizes(),
                      "; moments need (samples,) or (samples, variables)");
  }

  static void read_rows(const Measure& measure, const at::Tensor& rows, const Weights& weights,
                        Delta& delta) {
    if (measure.kind == StateKind::kFault) return;
    const bool has_floats = rows.is_floating_point();
    if (measure.kind == StateKind::kList) {
      const bool has_booleans = rows.scalar_type() == at::kBool;
      delta.agree(measure.listed, has_floats ? kFloats : has_booleans ? kBooleans : kIntegers);
      return delta.append(has_floats ? measure.values : measure.integers, rows, weights.kept);
    }
    const bool has_parts = delta.partition() != nullptr;
    at::Tensor value =
        has_floats || !has_parts ? reduced_rows(measure.kind, rows, weights) : at::Tensor();
    if (has_floats) screen_for_nan(measure.nan, value, delta);
    has_parts ? add_to_parts(measure, rows, weights, delta)
              : delta.add(measure.values, std::move(value));
  }

  at::Tensor value_in(const State& state, const Measure& measure) const {
    const int64_t listed =
        measure.kind == StateKind::kList ? state.agreed(measure.listed) : int64_t{kFloats};
    const Slot slot = listed == kFloats ? measure.values : measure.integers;
    require_samples(name(), state[slot].defined());
    if (measure.kind == StateKind::kSum) return state.sum(slot);
    if (measure.kind != StateKind::kList) return state[slot];
    // A copy, since the rows may be the metric's own, and the user's code may sort them in place.
    return listed == kBooleans ? state[slot].to(at::kBool) : state[slot].clone();
  }

  std::vector<Measure> measures_;
};

class Measured final : public Metric {
 public:
  Measured(std::string name, Settings settings, Settings defaults, const Placement& placement,
           const std::vector<StateSpec>& states)
      : Metric(std::move(name), std::move(settings), placement), defaults_(std::move(defaults)) {
    Setup setup(Inside::core(*this), {});
    Inside::core(*this).statistic = std::make_shared<MeasuredRows>(setup, states);
  }

  Measures measures(const std::optional<Ranks>& ranks) const {
    const PlainOps plain;
    MetricCore& core = Inside::current(*this);
    const auto& rows = dynamic_cast<const MeasuredRows&>(*core.statistic);
    if (ranks) return rows.measures_in(checked_state(*ranks));
    Frozen data = std::move(freeze(std::array{&core}).front());
    const State state = state_on_device(core, data);
    Measures all = rows.measures_in(state);
    all.is_spoilt = is_spoilt(state);
    all.device = data.latest_device;
    return all;
  }

 private:
  void check(const Batch& /*batch*/) const override { refuse(name()); }
  void accumulate(const Batch& /*batch*/, State& /*state*/) const override { refuse(name()); }
  at::Tensor finish(const State& /*state*/) const override { refuse(name()); }
  std::unique_ptr<Metric> copy() const override { return std::make_unique<Measured>(*this); }

  Settings default_settings() const override { return defaults_; }

  Settings defaults_;
};

}  // namespace

std::unique_ptr<Metric> make_measured(std::string name, Settings settings, Settings defaults,
                                      const Placement& placement,
                                      const std::vector<StateSpec>& states) {
  return std::make_unique<Measured>(std::move(name), std::move(settings), std::move(defaults),
                                    placement, states);
}

Measures measures_of(const Metric& measured, const std::optional<Ranks>& ranks) {
  return dynamic_cast<const Measured&>(measured).measures(ranks);
}

}  // namespace devmetrics::detail
