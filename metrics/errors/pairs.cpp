#include "metrics/errors/pairs.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/errors/pair_forms.h"
#include "ops/device_launch.h"
#include "ops/moments.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

using kernels::PairProblem;
using kernels::PairStates;

/// What a writer needs to know of each metric.
struct PairUse {
  size_t metric;  // among those that share the read
  Slot slot;
  int formula;
  int64_t samples;
};

}  // namespace

Pairs::Pairs(Setup& setup, Term term, const std::string& bad_values, bool sums_sizes)
    : Fanned(setup, bad_values),
      formula_(term.formula),
      parameter_(term.parameter),
      sums_outputs_(is_on("sum_outputs")),
      per_output_(is_on("per_output")) {
  TORCH_CHECK_VALUE(!sums_outputs_ || !per_output_, name(),
                    ": sum_outputs and per_output are both set; leave one out");
  const auto declare = [&](StateSpec spec) {
    if (per_output_) spec.shape = StateSpec::kFromFirstBatch;
    return setup.declare(std::move(spec));
  };
  values_ = declare(is_moments(formula_)                ? StateSpec::moments("moments")
                    : formula_ == PairFormula::kLargest ? StateSpec::maximum("largest")
                                                        : StateSpec::sum("total"));
  accept_weights(setup);
  if (sums_sizes) sizes_ = declare(StateSpec::sum("total_size"));
  if (per_output_ && !is_moments(formula_))
    output_weights_ = declare(StateSpec::sum("output_weights"));
  setup.traits().weighs_in_pieces = true;
  share_as("pairs");
}

at::DimVector Pairs::units(const Batch& batch) const {
  return at::DimVector(batch.y.sizes().slice(0, sums_outputs_ ? 1 : batch.y.dim()));
}

int64_t Pairs::series_in(const at::Tensor& y) const {
  return has_series() && y.dim() > 1 ? y.size(1) : 1;
}

int64_t Pairs::samples_in(const at::Tensor& y) const {
  return sums_outputs_ ? y.size(0) : y.numel() / series_in(y);
}

void Pairs::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  if (is_weighted(batch) || deltas.front().partition() != nullptr || !ops::can_fuse(batch.y_pred) ||
      !ops::can_fuse(batch.y)) {
    for (Delta& delta : deltas) {
      const auto& own = delta.statistic<Pairs>();
      if (!own.read_shares(batch, delta)) own.read_aten(batch, delta);
    }
    return;
  }
  // Several outputs need a pass in another order. A group puts those metrics last.
  for (size_t first = 0, end = 1; first < deltas.size(); first = end++) {
    const int64_t series = deltas[first].statistic<Pairs>().series_in(batch.y);
    std::optional<double> parameter = deltas[first].statistic<Pairs>().parameter_;
    for (; end < deltas.size() && end - first < PairStates::kMost / 2; ++end) {
      const auto& next = deltas[end].statistic<Pairs>();
      if (!parameter) parameter = next.parameter_;
      if (next.series_in(batch.y) != series || (next.parameter_ && next.parameter_ != parameter))
        break;
    }
    read_fused(batch, series, deltas.subspan(first, end - first));
  }
}

void Pairs::read_fused(const Batch& batch, int64_t series, std::span<Delta> deltas) const {
  // The planes of a crop are summed as series of their own, which needs no copy.
  const bool by_planes = (series == 1 || batch.y.dim() == 4) && batch.y.is_cpu() &&
                         ops::is_large_crop(batch.y_pred) &&
                         batch.y_pred.sizes() == batch.y.sizes();
  const auto as_planes = [](const at::Tensor& maps) { return maps.flatten(0, -3).transpose(0, 1); };
  ops::PairViews views = by_planes
                             ? ops::PairViews(as_planes(batch.y_pred), as_planes(batch.y),
                                              batch.y.numel() / batch.y.size(-1) / batch.y.size(-2))
                             : ops::PairViews(batch.y_pred, batch.y, series);
  PairProblem& problem = views.problem;
  c10::SmallVector<PairUse, 4> uses;
  for (size_t i = 0; i < deltas.size(); ++i) {
    const auto& own = deltas[i].statistic<Pairs>();
    const auto use = [&](Slot slot, PairFormula formula, int64_t samples) {
      if (is_moments(formula)) deltas[i].shape(slot, {series, 3, 3});
      if (own.output_weights_) deltas[i].shape(slot, {series});
      if (problem.index_of(formula) < 0) problem.formulas[problem.formula_count++] = formula;
      uses.push_back({i, slot, problem.index_of(formula), samples});
    };
    use(values_, own.formula_, own.samples_in(batch.y));
    if (own.sizes_) use(*own.sizes_, PairFormula::kTargetSize, 0);
    if (own.output_weights_) {
      deltas[i].add(*own.output_weights_,
                    batch.y.new_full({series}, own.samples_in(batch.y), at::kDouble));
    }
    problem.parameter = own.parameter_.value_or(problem.parameter);
  }
  const auto state_of = [](std::span<State* const> states, PairUse use) {
    const State& state = *states[use.metric];
    return kernels::PairState{state[use.slot].mutable_data_ptr<double>(),
                              state[State::kSamples].mutable_data_ptr<int64_t>(),
                              state[kBadValues].mutable_data_ptr<int64_t>(), use.samples,
                              use.formula};
  };

  if (!batch.y.is_cpu()) {
    const ops::DeviceLaunch launch(batch.y.device(), name());
    const at::Tensor tiles =
        launch.workspace<kernels::PairSums>(launch.kernels().pairwise_tiles(problem));
    return deltas.front().write_with([=](std::span<State* const> states) {
      PairStates all{.count = static_cast<int>(uses.size()), .each = {}};
      for (size_t i = 0; i < uses.size(); ++i) all.each[i] = state_of(states, uses[i]);
      launch.run(&kernels::DeviceKernels::pairwise, views.problem,
                 static_cast<kernels::PairSums*>(tiles.mutable_data_ptr()), all);
    });
  }

  std::vector<kernels::PairSums> sums = kernels::cpu::run(problem);
  const int64_t formulas = problem.formula_count;
  for (int64_t i = series * formulas; by_planes && i < std::ssize(sums); ++i)
    sums[i % (series * formulas)].add(sums[i]);
  for (size_t i = 0; i < uses.size(); ++i) {
    const auto& own = deltas[uses[i].metric].statistic<Pairs>();
    for (int64_t each = 0; each < series; ++each) {
      if (sums[(each * formulas) + uses[i].formula].is_bad(own.formula_)) own.fail_on(batch);
    }
  }
  deltas.front().write_with([=, sums = std::move(sums)](std::span<State* const> states) {
    for (size_t i = 0; i < uses.size(); ++i) {
      const kernels::PairState state = state_of(states, uses[i]);
      for (int64_t each = 0; each < series; ++each)
        state.add(each, sums[(each * formulas) + state.formula]);
    }
  });
}

void Pairs::read_aten(const Batch& given, Delta& delta) const {
  const Weights of_units = weights_of(given, {&delta, 1});
  // Every formula is finite for these two.
  const Batch batch{of_units.cleaned(given.y_pred.reshape_as(given.y), 1),
                    of_units.cleaned(given.y, 2)};
  const int64_t series = series_in(batch.y);
  const auto rows = [&](const at::Tensor& tensor) {
    return widened(series > 1 ? tensor.transpose(0, 1) : tensor).reshape({series, -1});
  };
  const at::Tensor targets = rows(batch.y);
  at::Tensor terms = ops::pair_terms(formula_, rows(batch.y_pred), targets, parameter_.value_or(0));
  const at::Tensor weights =
      of_units ? rows(of_units.spread(batch.y.sizes()).numbers()) : at::Tensor();
  at::Tensor total;
  if (is_moments(formula_)) {
    total = of_units ? ops::weighted_moments(at::stack({terms, targets}, -1), weights)
                     : ops::pair_moments(terms, targets);
  } else {
    if (of_units) terms = terms.mul(formula_ == PairFormula::kLargest ? weights.gt(0) : weights);
    total = terms.sum();
  }
  const at::Tensor bad =
      (formula_ == PairFormula::kLogAbsolute ? total.lt(HUGE_VAL) : total.isfinite().all()).eq(0);
  if (bad.is_cpu() && bad.item<bool>()) fail_on(batch);
  delta.screen(kBadValues, bad);
  // Takes a row for each series, and adds a row for each of their elements.
  const auto add_terms = [&](Slot slot, const at::Tensor& each) {
    delta.add_each(slot, per_output_ ? each.t() : each.flatten());
  };
  if (delta.partition() == nullptr && !output_weights_) {
    delta.add(values_, formula_ == PairFormula::kLargest ? terms.max() : total);
  } else if (is_moments(formula_)) {
    delta.add_moments(values_, at::stack({terms, targets}, -1),
                      of_units ? weights : terms.new_ones(terms.sizes()));
  } else {
    add_terms(values_, terms);
  }
  if (sizes_) add_terms(*sizes_, of_units ? targets.abs().mul(weights) : targets.abs());
  if (output_weights_)
    add_terms(*output_weights_, of_units ? weights : terms.new_ones(terms.sizes()));
  of_units ? count(of_units.kept, of_units.values, delta)
           : delta.count(State::kSamples, samples_in(batch.y));
}

at::Tensor Pairs::mean(const State& state) const {
  return total(state).div(output_weights_ ? state.sum(*output_weights_) : total_weight(state));
}

at::Tensor Pairs::largest(const State& state) const {
  if (!output_weights_) return state[values_];
  return state[values_].masked_fill(state.sum(*output_weights_).eq(0), NAN);
}

Pairs::Moments Pairs::moments(const State& state) const {
  const auto cell = [&](int64_t row, int64_t column) {
    return state[values_].select(1, row).select(1, column);
  };
  return {cell(0, 0), cell(0, 1), cell(1, 1), cell(1, 2), cell(2, 2)};
}

}  // namespace devmetrics::builtin
