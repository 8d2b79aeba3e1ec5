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

at::Tensor reduced_rows(StateKind kind, const at::Tensor& rows, const Weights& weights) {
  if (kind == StateKind::kSum) return ops::sum_of_rows(weights.applied(rows));
  const at::ScalarType wide = ops::widest_float(rows.device());
  if (kind == StateKind::kMinimum) return weights.cleaned(rows.to(wide), HUGE_VAL).amin(0);
  if (kind == StateKind::kMaximum) return weights.cleaned(rows.to(wide), -HUGE_VAL).amax(0);
  const at::Tensor table = rows.dim() == 1 ? rows.unsqueeze(1) : rows;
  const at::Tensor moments =
      weights ? ops::weighted_moments(weights.cleaned(table.to(wide)), weights.numbers())
              : ops::CentredRows(table).moments();
  return rows.dim() == 1 ? moments : moments.unsqueeze(0);
}

void screen_for_nan(Slot slot, const at::Tensor& value, Delta& delta) {
  if (!value.is_cpu() || value.numel() > 1 || !placement::is_plain_memory(value))
    return delta.screen(slot, value.isnan());
  if (std::isnan(*value.const_data_ptr<double>())) delta.statistic().fail(slot);
}

class Measured final : public Metric {
 public:
  Measured(std::string name, Settings settings, Settings defaults, const Placement& placement,
           const std::vector<StateSpec>& states)
      : Metric(std::move(name), std::move(settings), placement), defaults_(std::move(defaults)) {
    measures_.reserve(states.size());
    for (const StateSpec& each : states) measures_.push_back(declare_measure(each));
  }

  void add(std::span<at::Tensor> rows, int64_t samples, const UpdateOptions& options) const {
    MetricCore* const core = &Inside::current(*this);
    for (size_t i = 0; i < rows.size(); ++i) check_rows(measures_[i], rows[i]);
    const PlainOps plain;
    const c10::Device device = arbiter().place_inputs(at::kCPU, rows);
    Delta delta(*core->statistic, device);
    const Weights weights = weights_in(options, samples, delta);
    // The user's faults come first, since they say more than the NaN that may follow from them.
    for (size_t i = 0; i < rows.size(); ++i) {
      if (measures_[i].kind != StateKind::kFault) continue;
      const bool has_rows = weights && rows[i].dim() > 0 && rows[i].size(0) == samples;
      delta.screen(measures_[i].values, has_rows ? weights.cleaned(rows[i]).ne(0) : rows[i]);
    }
    for (size_t i = 0; i < rows.size(); ++i) read(measures_[i], rows[i], weights, delta);
    weights ? weighting_.count(weights.kept, weights.values, delta)
            : delta.count(State::kSamples, samples);
    commit({&core, 1}, {&delta, 1});
  }

  Measures measures(const std::optional<Ranks>& ranks) const {
    const PlainOps plain;
    MetricCore& core = Inside::current(*this);
    if (ranks) return measures_in(checked_state(*ranks));
    Frozen data = std::move(freeze(std::array{&core}).front());
    const State state = state_on_device(core, data);
    Measures all = measures_in(state);
    all.is_spoilt = is_spoilt(state);
    all.device = data.latest_device;
    return all;
  }

 private:
  Weights weights_in(const UpdateOptions& options, int64_t samples, Delta& delta) const {
    Batch batch{.y_pred = {}, .y = {}, .mask = options.mask, .weights = options.weights};
    if (!is_weighted(batch)) return {};
    for (const auto& [argument, given] :
         {std::pair("mask", &batch.mask), {"weights", &batch.weights}}) {
      if (!given->defined()) continue;
      check_weights(name(), argument, *given, {samples});
      *given = arbiter().to(
          given->is_floating_point() ? given->to(ops::widest_float(delta.device())) : *given,
          delta.device());
    }
    Weights weights(batch, {samples});
    if (weights.bad.defined()) delta.screen(weighting_.bad, weights.bad);
    return weights;
  }

  Measures measures_in(const State& state) const {
    Measures all{weighting_.total(state).to(ops::widest_float(state.device())), {}, {}};
    for (const Measure& each : measures_) {
      if (each.kind != StateKind::kFault) all.states.push_back(value_in(state, each));
    }
    return all;
  }

  Measure declare_measure(const StateSpec& given) {
    if (given.kind == StateKind::kFault) return {given.kind, declare(given)};
    const std::string& name = given.name;
    Measure measure{given.kind,
                    declare({name, given.kind, at::kDouble, StateSpec::kFromFirstBatch})};
    if (given.kind != StateKind::kList) {
      measure.nan = declare(StateSpec::fault(
          name + ".nan", "measure gave NaN, or infinities that cancel, for '" + name + "'"));
      return measure;
    }
    finish_on_host();
    measure.integers =
        declare(StateSpec::list(name + ".integers", at::kLong, StateSpec::kFromFirstBatch));
    measure.listed = declare(StateSpec::agreed(
        name + ".kind",
        "the kind of values in '" + name + "' (0 for floats, 1 for integers and 2 for booleans)"));
    return measure;
  }

  void check_rows(const Measure& measure, const at::Tensor& rows) const {
    const std::string& state = Inside::core(*this).layout->specs[measure.values.index].name;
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

  static void read(const Measure& measure, const at::Tensor& rows, const Weights& weights,
                   Delta& delta) {
    if (measure.kind == StateKind::kFault) return;
    const bool has_floats = rows.is_floating_point();
    if (measure.kind == StateKind::kList) {
      const bool has_booleans = rows.scalar_type() == at::kBool;
      delta.agree(measure.listed, has_floats ? kFloats : has_booleans ? kBooleans : kIntegers);
      return delta.add(has_floats ? measure.values : measure.integers, rows);
    }
    at::Tensor value = reduced_rows(measure.kind, rows, weights);
    if (has_floats) screen_for_nan(measure.nan, value, delta);
    delta.add(measure.values, std::move(value));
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

  [[noreturn]] void refuse() const {
    C10_THROW_ERROR(NotImplementedError, name() + " is written in Python; call it from there");
  }
  void check(const Batch& /*batch*/) const override { refuse(); }
  void accumulate(const Batch& /*batch*/, State& /*state*/) const override { refuse(); }
  at::Tensor finish(const State& /*state*/) const override { refuse(); }
  std::unique_ptr<Metric> copy() const override { return std::make_unique<Measured>(*this); }

  Settings default_settings() const override { return defaults_; }

  WeightSlots weighting_{[this](StateSpec spec) { return declare(std::move(spec)); }};
  Settings defaults_;
  std::vector<Measure> measures_;
};

}  // namespace

std::unique_ptr<Metric> make_measured(std::string name, Settings settings, Settings defaults,
                                      const Placement& placement,
                                      const std::vector<StateSpec>& states) {
  return std::make_unique<Measured>(std::move(name), std::move(settings), std::move(defaults),
                                    placement, states);
}

void add_rows(Metric& measured, std::span<at::Tensor> rows, int64_t samples,
              const UpdateOptions& options) {
  dynamic_cast<const Measured&>(measured).add(rows, samples, options);
}

Measures measures_of(const Metric& measured, const std::optional<Ranks>& ranks) {
  return dynamic_cast<const Measured&>(measured).measures(ranks);
}

}  // namespace devmetrics::detail
