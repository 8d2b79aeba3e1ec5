#include "metrics/classes/decisions.h"

#include <ATen/TensorOperators.h>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/memory.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::builtin {

using kernels::DecisionTable;
using kernels::DecisionTables;

Decisions::Decisions(Setup& setup, Counter counter, bool always_multilabel)
    : Fanned(setup,
             counter == Counter::kPerClass || counter == Counter::kMatrix ? Needs::kClasses
                                                                          : Needs::kAnyLabels,
             always_multilabel),
      counter_(counter) {
  setup.declare(StateSpec::count("counts", StateSpec::kFromFirstBatch));
  weighted_counts_ = setup.declare(as_optional(StateSpec::sum("weighted_counts")));
  accept_weights(setup);
  if (counter == Counter::kCorrect) keep_row_scores(setup);
  if (spec().num_classes) check_fits(*spec().num_classes);
  if (is_on("normalized") || (counter == Counter::kMatrix && find_option<std::string>("average")))
    setup.traits().sampling.most = 1;
  setup.traits().pieces = spec().is_multilabel;
  share_as(counter == Counter::kRanks ? "ranks" : "decisions", spec().threshold,
           spec().ignore_index, spec().is_multilabel, has_classes_last());
}

void Decisions::keep_row_scores(Setup& setup) {
  if (spec().is_multilabel)
    row_scores_ = setup.declare(StateSpec::sum("row_scores", std::vector<int64_t>{2}));
}

void Decisions::check_fits(int64_t classes) const {
  if (counter_ != Counter::kMatrix) return;
  ops::check_state_fits(name(), static_cast<double>(classes) * static_cast<double>(classes),
                        "lower num_classes, or use Precision, Recall or IoU, which keep no matrix");
}

at::DimVector Decisions::table_shape(int64_t classes) const {
  if (spec().is_multilabel) return {4, classes};
  if (counter_ == Counter::kCorrect || counter_ == Counter::kRanks) return {};
  return {counter_ == Counter::kMatrix ? classes : 3, classes};
}

void Decisions::read_for_all(const Batch& given, std::span<Delta> deltas) const {
  // A copy of the batch would be felt in a small update.
  const std::optional<Batch> moved =
      has_classes_last() ? std::optional(classes_second(given)) : std::nullopt;
  const Batch& batch = moved ? *moved : given;
  c10::SmallVector<ops::LabelShape, 8> shapes;
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Decisions>();
    const int64_t classes = shapes.emplace_back(own.agreed_shape(batch, delta)).classes;
    own.check_fits(classes);
    delta.shape(kCounts, own.table_shape(classes));
  }
  const bool has_parts = deltas.front().partition() != nullptr;
  // A device's kernel scores a multilabel sample only by whether it is right throughout.
  const auto has_kernel_for_labels = [](const Delta& delta) {
    const auto& own = delta.statistic<Decisions>();
    return !own.row_scores_ || own.counter_ == Counter::kCorrect;
  };
  std::optional<Weights> weights;
  // Labels do not say how many classes there are, so the metrics may differ on that.
  for (size_t first = 0, end = 1; first < deltas.size(); first = end++) {
    size_t strictest = first;
    for (; end < deltas.size() && end - first < DecisionTables::kMost; ++end) {
      const int64_t classes = shapes[end].classes;
      if (shapes[strictest].classes == ops::kAnyClasses) strictest = end;
      if (classes != ops::kAnyClasses && classes != shapes[strictest].classes) break;
    }
    const auto& reader = deltas[strictest].statistic<Decisions>();
    const std::span<Delta> run = deltas.subspan(first, end - first);
    if ((has_parts || batch.weights.defined()) && reader.read_shares(batch, shapes[strictest], run))
      continue;
    if (!weights) weights = weights_of(batch, deltas);
    const bool is_fused = !batch.weights.defined() && !has_parts && can_fuse(batch);
    const auto read = !spec().is_multilabel
                          ? (is_fused ? &Decisions::read_fused : &Decisions::read_aten)
                      : is_fused && batch.y.is_cpu() ? &Decisions::read_multilabel_fused
                      : is_fused && std::ranges::all_of(run, has_kernel_for_labels)
                          ? &Decisions::read_multilabel_on_device
                          : &Decisions::read_multilabel;
    (reader.*read)(batch, *weights, shapes[strictest], run);
  }
}

kernels::DecisionProblem Decisions::problem_of(const ops::Series& predictions,
                                               const ops::Series& targets,
                                               const ops::LabelShape& shape,
                                               std::span<const Delta> deltas) const {
  kernels::DecisionProblem problem =
      ops::decision_problem(spec(), shape, predictions, targets, counter_);
  for (const Delta& delta : deltas) {
    const auto& own = delta.statistic<Decisions>();
    problem.counter = std::max(problem.counter, own.counter_);
    problem.top_k = std::max(problem.top_k, own.spec().top_k);
  }
  return problem;
}

void Decisions::read_fused(const Batch& batch, const Weights& weights, const ops::LabelShape& shape,
                           std::span<Delta> deltas) const {
  const ops::MaskedTargets masked(batch.y, weights.kept, spec().ignore_index);
  const auto table_of = [deltas](std::span<State* const> states, size_t i) {
    const auto& own = deltas[i].statistic<Decisions>();
    const auto numbers = [&](Slot slot) { return (*states[i])[slot].mutable_data_ptr<int64_t>(); };
    return DecisionTable{numbers(kCounts),
                         numbers(State::kSamples),
                         {numbers(kFaults[0]), numbers(kFaults[1]), numbers(kFaults[2])},
                         own.counter_,
                         static_cast<int32_t>(own.spec().top_k)};
  };

  if (!batch.y.is_cpu()) {
    const ops::Series predictions(batch.y_pred, shape.has_scores);
    const ops::Series targets(masked.labels, /*has_series=*/false);
    kernels::DecisionProblem problem = problem_of(predictions, targets, shape, deltas);
    problem.ignored = masked.ignored;
    return deltas.front().write_with(
        [=, launch = ops::DeviceLaunch(batch.y.device(), name()),
         copies = std::tuple(predictions.copy, targets.copy, masked.labels)](
            std::span<State* const> states) {
          DecisionTables tables{.count = static_cast<int>(deltas.size()), .each = {}};
          for (size_t i = 0; i < deltas.size(); ++i) tables.each[i] = table_of(states, i);
          launch.run(&kernels::DeviceKernels::count_decisions, problem, tables);
        });
  }
  c10::SmallVector<kernels::cpu::DecisionCounts, 1> found;
  const auto count = [&](const at::Tensor& y_pred, const at::Tensor& y) {
    const ops::Series predictions(y_pred, shape.has_scores);
    const ops::Series targets(y, /*has_series=*/false);
    kernels::DecisionProblem problem = problem_of(predictions, targets, shape, deltas);
    problem.ignored = masked.ignored;
    found.push_back(kernels::cpu::run(problem));
    fail_on(found.back().faults);
  };
  ops::for_each_even_part(batch.y_pred, shape.has_scores, masked.labels, count);
  deltas.front().write_with([=, found = std::move(found)](std::span<State* const> states) {
    for (const kernels::cpu::DecisionCounts& each : found) {
      for (size_t i = 0; i < deltas.size(); ++i) each.add_to(table_of(states, i));
    }
  });
}

void Decisions::read_aten(const Batch& batch, const Weights& weights, const ops::LabelShape& shape,
                          std::span<Delta> deltas) const {
  const ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y, weights.kept);
  screen(decisions.faults, deltas);
  const at::Tensor& counted = decisions.targets.kept;
  const at::Tensor kept =
      (weights.values.defined() ? weights.values.mul(counted) : counted.to(at::kLong)).flatten();
  const at::Tensor actual = decisions.targets.labels.flatten();
  const at::Tensor predicted = decisions.predicted.flatten();
  const at::Tensor hits = kept.mul(predicted.eq(actual));
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Decisions>();
    const at::DimVector sizes = own.table_shape(shape.classes);
    const Slot table = own.table_for(weights);
    if (own.counter_ == Counter::kRanks) {
      delta.add_each(table, kept.mul(predicted.lt(own.spec().top_k)));
    } else if (own.counter_ == Counter::kCorrect) {
      delta.add_each(table, hits);
    } else if (own.counter_ == Counter::kMatrix) {
      delta.scatter(table, sizes, predicted.add(actual, shape.classes), kept);
    } else {
      delta.scatter(table, sizes, actual, hits);
      delta.scatter(table, sizes, predicted.add(shape.classes), kept);
      delta.scatter(table, sizes, actual.add(2 * shape.classes), kept);
    }
    own.count(counted, weights.values, delta);
  }
}

at::Tensor Decisions::table(const State& state) const {
  const bool is_plain = !state[weighted_counts_].defined();
  return is_plain ? state[kCounts] : state.sum(weighted_counts_).add(state[kCounts]);
}

at::Tensor Decisions::float_table(const State& state) const {
  return table(state).to(ops::widest_float(state.device()));
}

ClassCounts Decisions::class_counts(const State& state) const {
  const at::Tensor counts = float_table(state);
  // Not total_weight: with a single class, this equals its count to the last bit.
  return {counts[0], counts[1], counts[2],
          spec().is_multilabel ? counts[3] : counts[2].sum().expand_as(counts[0])};
}

at::Tensor Decisions::share_right(const State& state) const {
  return row_scores_ ? mean_row_score(state) : float_table(state).div(total_weight(state));
}

at::Tensor Decisions::mean_row_score(const State& state) const {
  const at::Tensor sums = state.sum(*row_scores_);
  return sums[0] / sums[1];
}

at::Tensor Decisions::score_rows(const ClassCounts& counts) const {
  return (counts.hits.eq(counts.predicted) & counts.hits.eq(counts.actual))
      .to(counts.hits.scalar_type());
}

}  // namespace devmetrics::builtin
