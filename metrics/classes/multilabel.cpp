// The methods of Decisions that read multilabel input.
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include "kernels/cpu/launch.h"
#include "metrics/classes/decisions.h"
#include "ops/device_launch.h"
#include "ops/sum.h"

namespace devmetrics::builtin {

bool Decisions::read_whole(const Batch& given, std::span<Delta> deltas) const {
  // With a kernel, nothing is gained by cutting the batch into pieces.
  if (!spec().is_multilabel || !can_fuse(given) || given.y.dim() != 2) return false;
  read_for_all(given, deltas);
  return true;
}

void Decisions::read_multilabel_fused(const Batch& batch, const Weights& weights,
                                      const ops::LabelShape& shape, std::span<Delta> deltas) const {
  const ops::MaskedTargets masked(batch.y, weights.kept, spec().ignore_index);
  const ops::Series predictions(batch.y_pred, /*has_series=*/true);
  const ops::Series targets(masked.labels, /*has_series=*/true);
  kernels::DecisionProblem problem = problem_of(predictions, targets, shape, deltas);
  problem.ignored = masked.ignored;
  const int64_t positions = problem.batch * problem.columns;
  const bool may_ignore = !std::isnan(masked.ignored);
  // Accuracy scores a sample only by whether it matches, which the kernel counts itself.
  const auto any_scores_rows = [&](bool by_matches) {
    return std::ranges::any_of(deltas, [&](const Delta& delta) {
      const auto& own = delta.statistic<Decisions>();
      return own.row_scores_ && (own.counter_ == Counter::kCorrect) == by_matches;
    });
  };
  const bool needs_rows = any_scores_rows(false);
  const at::Tensor matches =
      may_ignore || any_scores_rows(true) ? at::zeros({2}, at::kLong) : at::Tensor();
  const at::Tensor rows =
      needs_rows ? at::zeros({kernels::LabelCounts::kRows, positions}, at::kDouble) : at::Tensor();
  const at::Tensor table = at::zeros({kernels::LabelCounts::kRows, shape.classes}, at::kLong);
  fail_on(kernels::cpu::run(
      problem,
      kernels::LabelCounts{table.mutable_data_ptr<int64_t>(),
                           needs_rows ? rows.mutable_data_ptr<double>() : nullptr,
                           matches.defined() ? matches.mutable_data_ptr<int64_t>() : nullptr}));
  const int64_t samples = may_ignore ? matches.const_data_ptr<int64_t>()[1] : positions;
  for (Delta& delta : deltas) {
    delta.add(kCounts, table);
    delta.count(State::kSamples, samples);
    const auto& own = delta.statistic<Decisions>();
    if (!own.row_scores_) continue;
    if (own.counter_ == Counter::kCorrect) {
      delta.add(*own.row_scores_, matches.to(at::kDouble));
    } else {
      own.add_row_scores(rows, {}, delta);
    }
  }
}

void Decisions::read_multilabel_on_device(const Batch& batch, const Weights& weights,
                                          const ops::LabelShape& shape,
                                          std::span<Delta> deltas) const {
  const ops::MaskedTargets masked(batch.y, weights.kept, spec().ignore_index);
  const ops::Series predictions(batch.y_pred, /*has_series=*/true);
  const ops::Series targets(masked.labels, /*has_series=*/true);
  kernels::DecisionProblem problem = problem_of(predictions, targets, shape, deltas);
  problem.ignored = masked.ignored;
  deltas.front().write_with([=, launch = ops::DeviceLaunch(batch.y.device(), name()),
                             copies = std::tuple(predictions.copy, targets.copy, masked.labels)](
                                std::span<State* const> states) {
    for (size_t i = 0; i < deltas.size(); ++i) {
      const State& state = *states[i];
      const auto numbers = [&](Slot slot) { return state[slot].mutable_data_ptr<int64_t>(); };
      const std::optional<Slot> matches = deltas[i].statistic<Decisions>().row_scores_;
      launch.run(
          &kernels::DeviceKernels::count_labels, problem,
          kernels::LabelsState{numbers(kCounts),
                               matches ? state[*matches].mutable_data_ptr<double>() : nullptr,
                               numbers(State::kSamples),
                               {numbers(kFaults[0]), numbers(kFaults[1]), numbers(kFaults[2])}});
    }
  });
}

void Decisions::read_multilabel(const Batch& batch, const Weights& weights,
                                const ops::LabelShape& shape, std::span<Delta> deltas) const {
  const ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y, weights.kept);
  screen(decisions.faults, deltas);
  const at::Tensor& kept = decisions.targets.kept;
  const at::Tensor actual = decisions.targets.labels.ne(0);
  const at::Tensor predicted = decisions.predicted.ne(0).bitwise_and(kept);
  // (4, samples, labels)
  const at::Tensor all = at::stack({predicted.bitwise_and(actual), predicted, actual, kept})
                             .movedim(2, -1)
                             .flatten(1, -2);
  const at::Tensor rows = all.sum(2, /*keepdim=*/false, ops::widest_float(all.device()));
  const at::Tensor has_labels = rows[3].gt(0);
  at::Tensor of_labels = all;
  at::Tensor of_rows;  // a sample weighs what its labels do on average
  if (weights.values.defined()) {
    of_labels = all.mul(weights.values.movedim(1, -1).flatten(0, -2));
    of_rows = of_labels[3].sum(1).div(rows[3].clamp_min(1));
  }
  const bool has_parts = deltas.front().partition() != nullptr;
  const auto add = [&](Delta& delta, Slot slot, const at::Tensor& terms) {
    has_parts ? delta.add_each(slot, terms.transpose(0, 1)) : delta.add(slot, terms);
  };
  if (!has_parts) of_labels = of_labels.sum(1);
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Decisions>();
    add(delta, own.table_for(weights), of_labels);
    own.count(has_labels, of_rows, delta);
    if (own.row_scores_) own.add_row_scores(rows, of_rows, delta);
  }
}

void Decisions::add_row_scores(const at::Tensor& rows, const at::Tensor& weights,
                               Delta& delta) const {
  const at::Tensor scores = score_rows({rows[0], rows[1], rows[2], rows[3]});
  const at::Tensor counted = scores.eq(scores).bitwise_and(rows[3].gt(0));
  const at::Tensor terms =
      at::stack({scores.masked_fill(counted.eq(0), 0), counted.type_as(scores)});
  delta.add_each(*row_scores_, (weights.defined() ? terms.mul(weights) : terms).t());
}

}  // namespace devmetrics::builtin
