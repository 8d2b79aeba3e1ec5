// How Scores reads a batch with the fused kernels.
#include "kernels/cpu/launch.h"
#include "metrics/common/numeric.h"
#include "metrics/curves/scores.h"
#include "ops/device_launch.h"
#include "ops/memory.h"

namespace devmetrics::builtin {
namespace {

/// Whether the extremes alone show that the batch is sound, which is quicker than a dry run.
bool is_plainly_sound(const kernels::SidesProblem& problem, const Batch& batch) {
  if (batch.y.is_floating_point()) return false;
  const kernels::Summary targets = ops::summary_of(batch.y);
  if (targets.least < 0 || targets.greatest >= static_cast<double>(problem.labels.classes))
    return false;
  const kernels::Summary scores = ops::summary_of(batch.y_pred);
  return !std::isnan(scores.sum) && (problem.bins == 0 || (problem.share_of(scores.least) >= 0 &&
                                                           problem.share_of(scores.greatest) <= 1));
}

}  // namespace

bool Scores::read_whole(const Batch& given, std::span<Delta> deltas) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, deltas);
  const bool changes_scores = takes_logits_ && (shape.has_scores || bins_);
  if (!can_fuse(batch) || changes_scores || batch.y_pred.scalar_type() == at::kLong) return false;
  const bool is_multilabel = shape.task == ops::Task::kMultilabel;
  const auto ordered = [&](const at::Tensor& own, const at::Tensor& other) {
    return is_multilabel ? own : ops::in_memory_order(own, other);
  };
  const ops::Series scores(ordered(batch.y_pred, batch.y), shape.has_scores || is_multilabel);
  const ops::Series targets(ordered(batch.y, batch.y_pred), is_multilabel);
  kernels::SidesProblem problem{
      ops::decision_problem(spec(), shape, scores, targets, kernels::Counter::kCorrect),
      shape.task == ops::Task::kBinary ? 1 : shape.classes,
      shape.has_scores,
      bins_.value_or(0),
      range_[0],
      range_[1] - range_[0]};
  if (!shape.has_scores) problem.labels.classes = 2;
  const int64_t rows = problem.samples();
  const int64_t cells = 2 * problem.columns * problem.bins;
  ops::check_state_fits(name(), static_cast<double>(cells), "use fewer bins");

  // A small table is filled now, in one pass. A large one, or a list, is filled in place later.
  std::vector<int64_t> table(batch.y.is_cpu() && 8 * cells <= batch.y_pred.numel() ? cells : 0);
  int64_t samples = 0;
  if (batch.y.is_cpu() && (!table.empty() || !is_plainly_sound(problem, batch))) {
    kernels::SidesState into{};
    if (!table.empty()) into.counts = table.data();
    samples = kernels::cpu::run(problem, into);
    if (samples < 0) return false;
  }
  for (Delta& delta : deltas) {
    if (bins_) {
      delta.shape(counts_, {problem.columns, 2, problem.bins});
      continue;
    }
    delta.shape(scores_, {problem.columns});
    delta.shape(labels_, {is_multilabel ? problem.columns : 1});
    delta.extend(scores_, rows);
    delta.extend(labels_, rows);
  }
  std::optional<ops::DeviceLaunch> launch;
  if (!batch.y.is_cpu()) launch.emplace(batch.y.device(), name());
  deltas.front().write_with([=, this, table = std::move(table),
                             copies = std::pair(scores.copy, targets.copy)](
                                std::span<State* const> states) {
    for (const State* state : states.first(deltas.size())) {
      const auto numbers = [&](Slot slot) { return (*state)[slot].mutable_data_ptr<int64_t>(); };
      const auto last_rows = [&](Slot slot) {
        return (*state)[slot].slice(0, -rows).mutable_data_ptr();
      };
      const kernels::SidesState into{
          bins_ ? numbers(counts_) : nullptr,
          bins_ ? nullptr : static_cast<double*>(last_rows(scores_)),
          bins_ ? nullptr : static_cast<int32_t*>(last_rows(labels_)),
          numbers(State::kSamples),
          {numbers(kFaults[0]), numbers(kFaults[1]), numbers(kFaults[2])}};
      if (launch) {
        launch->run(&kernels::DeviceKernels::take_sides, problem, into);
        continue;
      }
      std::transform(table.begin(), table.end(), into.counts, into.counts, std::plus());
      *into.samples += table.empty() ? kernels::cpu::run(problem, into) : samples;
    }
  });
  return true;
}

}  // namespace devmetrics::builtin
