// Counts of predicted classes against targets, in torchmetrics' layouts.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>
#include <c10/core/DeviceGuard.h>

#include <atomic>
#include <numeric>

#include "devmetrics/drop_in.h"
#include "kernels/cpu/launch.h"
#include "kernels/cpu/threads.h"
#include "metrics/classes/labels.h"
#include "ops/device_launch.h"

namespace devmetrics::detail::drop_in {
namespace {

using kernels::Counter;
using kernels::DecisionProblem;

bool has_scores(const at::Tensor& preds, const at::Tensor& target) {
  return preds.dim() > target.dim();
}

/// A batch as the kernels read it. A binary task is a multilabel one with a single label.
struct LabelViews {
  LabelViews(const Classes& classes, const at::Tensor& preds, const at::Tensor& target)
      : predictions(preds, classes.task == Task::kMultilabel || has_scores(preds, target)),
        targets(target, classes.task == Task::kMultilabel),
        problem(ops::decision_problem({.op = {}, .ignore_index = classes.ignored},
                                      {ops::Task::kMulticlass,
                                       has_scores(preds, target) ? preds.size(1)
                                       : classes.count > 0       ? classes.count
                                                                 : ops::kAnyClasses,
                                       has_scores(preds, target)},
                                      predictions, targets, Counter::kCorrect)) {}

  ops::Series predictions;
  ops::Series targets;
  DecisionProblem problem;
};

/// The target where it is among the `top_k` best classes, and elsewhere the best class.
at::Tensor top_k_classes(const Counting& counting, const at::Tensor& scores,
                         const at::Tensor& target) {
  LabelViews views(counting, scores, target);
  views.problem.counter = Counter::kRanks;
  views.problem.top_k = counting.count;
  const at::Tensor ranks = at::detail::empty_cpu(target.sizes(), at::kDouble);
  kernels::cpu::predict(views.problem, ranks.mutable_data_ptr<double>());
  return at::where(ranks.lt(counting.top_k), target, best_classes(scores, target));
}

/// With the threshold and `top_k` applied.
struct DecidedViews {
  DecidedViews(const Counting& counting, const at::Tensor& preds, const at::Tensor& target)
      : decided(counting.top_k > 1 ? top_k_classes(counting, preds, target) : preds),
        views(counting, decided, target) {
    if (counting.task == Task::kMulticlass || !preds.is_floating_point()) return;
    bool of_logits = looks_like_logits(preds);
    if (of_logits && counting.guesses_from_kept && counting.ignored)
      of_logits = looks_like_logits(preds.masked_fill(target.eq(*counting.ignored), 0));
    views.problem.input = DecisionProblem::Input::kThresholded;
    views.problem.threshold = threshold_for(counting.threshold, preds.scalar_type(), of_logits);
  }

  at::Tensor decided;
  LabelViews views;
};

/// Rows of hits, predictions, targets, and targets that are not ignored, with a cell for each
/// class.
class ClassTable {
 public:
  explicit ClassTable(int64_t classes) : classes_(classes) { cells_.resize(4 * classes); }

  int64_t* data() { return cells_.data(); }

  void take(const kernels::cpu::DecisionCounts& found) {
    int64_t samples = 0;
    found.add_to({data(), &samples, {}, Counter::kPerClass, 0});
    std::fill_n(data() + (3 * classes_), classes_, samples);
  }

  /// Calls `use(class, {tp, fp, tn, fn})` for each class.
  template <class Use>
  void for_each_class(Use use) const {
    const int64_t classes = classes_;
    const int64_t* const cells = cells_.data();
    for (int64_t i = 0; i < classes; ++i) {
      const int64_t hits = cells[i];
      const int64_t predicted = cells[classes + i];
      const int64_t missed = cells[(2 * classes) + i] - hits;
      use(i, std::array{hits, predicted - hits, cells[(3 * classes) + i] - predicted - missed,
                        missed});
    }
  }

  void add_to(const CountStates& state) const {
    const auto [tp, fp, tn, fn] = state.outcomes;
    if (state.matrix != nullptr) {
      return for_each_class([matrix = state.matrix](int64_t i, std::array<int64_t, 4> each) {
        const std::array in_order{each[2], each[1], each[3], each[0]};
        for (int64_t cell = 0; cell < 4; ++cell) matrix[(4 * i) + cell] += in_order.at(cell);
      });
    }
    for_each_class([=](int64_t i, std::array<int64_t, 4> each) {
      tp[i] += each[0];
      fp[i] += each[1];
      tn[i] += each[2];
      fn[i] += each[3];
    });
  }

 private:
  int64_t classes_;
  c10::SmallVector<int64_t, 128> cells_;
};

bool add_multiclass(const Counting& counting, DecisionProblem& problem,
                    std::span<const CountStates> states) {
  for (const CountStates& state : states) {
    problem.counter = std::max(problem.counter, state.matrix != nullptr ? Counter::kMatrix
                                                : state.is_pooled       ? Counter::kCorrect
                                                                        : Counter::kPerClass);
  }
  const kernels::cpu::DecisionCounts found = kernels::cpu::run(problem);
  if (found.faults != 0) return false;
  std::optional<ClassTable> table;
  for (const CountStates& state : states) {
    int64_t samples = 0;
    if (state.matrix != nullptr) {
      found.add_to({state.matrix, &samples, {}, Counter::kMatrix, 0});
    } else if (state.is_pooled) {
      int64_t hits = 0;
      found.add_to({&hits, &samples, {}, Counter::kCorrect, 0});
      const int64_t misses = samples - hits;
      const std::array amounts{hits, misses,
                               (std::max<int64_t>(counting.count, 1) * samples) - samples - misses,
                               misses};
      for (size_t i = 0; i < amounts.size(); ++i) *state.outcomes.at(i) += amounts.at(i);
    } else {
      if (!table) table.emplace(counting.count).take(found);
      table->add_to(state);
    }
  }
  return true;
}

/// Calls `use(sample, its problem)` on several threads. False if one of the calls is.
template <class Use>
bool for_each_sample(const DecisionProblem& problem, const DecidedViews& batch, int64_t samples,
                     int64_t target_size, Use use) {
  const int64_t columns = problem.batch * problem.columns / samples;
  const auto moved = [](kernels::View& view, int64_t sample, int64_t size) {
    view.data = static_cast<const char*>(view.data) + (sample * view.strides[0] * size);
  };
  std::atomic<bool> is_sound = true;
  // With few samples, the kernels spread each one over the threads.
  const int64_t grain = std::max<int64_t>(4, 16384 * samples / batch.decided.numel());
  kernels::cpu::on_threads(samples, grain, [&](int64_t begin, int64_t end) {
    for (int64_t sample = begin; sample < end; ++sample) {
      DecisionProblem own = problem;
      own.batch = 1;
      own.columns = columns;
      moved(own.y_pred, sample, batch.decided.element_size());
      moved(own.y, sample, target_size);
      if (!use(sample, own)) is_sound = false;
    }
  });
  return is_sound;
}

/// How many samples are right throughout, and how many there are.
std::optional<std::array<int64_t, 2>> exact_matches(const Counting& counting,
                                                    const DecidedViews& batch,
                                                    const at::Tensor& target) {
  const DecisionProblem& problem = batch.views.problem;
  const int64_t positions = problem.batch * problem.columns;
  if (counting.task == Task::kMultilabel) {
    ClassTable table(counting.count);
    std::vector<double> rows(kernels::LabelCounts::kRows * positions);
    if (kernels::cpu::run(problem, kernels::LabelCounts{table.data(), rows.data()}) != 0) return {};
    int64_t right = 0;
    for (int64_t i = 0; i < positions; ++i)
      right += 2 * rows[i] == rows[positions + i] + rows[(2 * positions) + i] ? 1 : 0;
    return std::array{right, positions};
  }
  const int64_t samples = target.size(0);
  std::atomic<int64_t> wrong = 0;
  const auto count = [&](int64_t /*sample*/, const DecisionProblem& own) {
    const kernels::cpu::DecisionCounts found = kernels::cpu::run(own);
    int64_t hits = 0;
    int64_t kept = 0;
    found.add_to({&hits, &kept, {}, Counter::kCorrect, 0});
    if (hits < kept) wrong += positions == samples ? kept - hits : 1;
    return found.faults == 0;
  };
  if (positions == samples
          ? !count(0, problem)
          : !for_each_sample(problem, batch, samples, target.element_size(), count))
    return {};
  return std::array{samples - wrong, samples};
}

bool can_count(const Counting& counting, const at::Tensor& preds, const at::Tensor& target) {
  return is_on_host(preds) && is_on_host(target) && fits(counting, preds, target) &&
         (counting.top_k == 1 || (has_scores(preds, target) && counting.top_k <= counting.count));
}

}  // namespace

bool fits(const Classes& classes, const at::Tensor& preds, const at::Tensor& target) {
  if (target.dim() == 0) return false;
  if (classes.task == Task::kMulticlass && preds.dim() == target.dim() + 1) {
    return preds.is_floating_point() && (classes.count == 0 || preds.size(1) == classes.count) &&
           preds.size(0) == target.size(0) && preds.sizes().slice(2) == target.sizes().slice(1);
  }
  return preds.sizes() == target.sizes() &&
         (classes.task != Task::kMultilabel || (preds.dim() > 1 && preds.size(1) == classes.count));
}

double threshold_for(double threshold, at::ScalarType dtype, bool of_logits) {
  if (of_logits) return std::log(threshold / (1 - threshold));
  const auto single = static_cast<float>(threshold);
  if (dtype == at::kHalf) return static_cast<float>(at::Half(single));
  if (dtype == at::kBFloat16) return static_cast<float>(at::BFloat16(single));
  return dtype == at::kFloat ? single : threshold;
}

at::Tensor best_classes(const at::Tensor& scores, const at::Tensor& target) {
  at::Tensor best = at::detail::empty_cpu(target.sizes(), at::kDouble);
  kernels::cpu::predict(LabelViews({Task::kMulticlass, 0, {}}, scores, target).problem,
                        best.mutable_data_ptr<double>());
  return best;
}

bool add_counts(const Counting& counting, const at::Tensor& preds, const at::Tensor& target,
                std::span<const CountStates> states) {
  if (!can_count(counting, preds, target)) return false;
  DecidedViews batch(counting, preds, target);
  if (states.front().matches[0] != nullptr) {
    const std::optional found = exact_matches(counting, batch, target);
    if (!found) return false;
    for (const CountStates& state : states) {
      *state.matches[0] += (*found)[0];
      *state.matches[1] += (*found)[1];
    }
    return true;
  }
  if (counting.task == Task::kMulticlass)
    return add_multiclass(counting, batch.views.problem, states);
  ClassTable table(counting.count);
  if (kernels::cpu::run(batch.views.problem, kernels::LabelCounts{table.data(), nullptr}) != 0)
    return false;
  for (const CountStates& state : states) table.add_to(state);
  return true;
}

at::Tensor outcomes_of_samples(const Counting& counting, const at::Tensor& preds,
                               const at::Tensor& target) {
  if (!can_count(counting, preds, target) || counting.count == 0) return {};
  DecidedViews batch(counting, preds, target);
  batch.views.problem.counter = Counter::kPerClass;
  const int64_t samples = target.size(0);
  const int64_t classes = counting.count;
  at::Tensor all = at::detail::empty_cpu({4, samples, classes}, at::kLong);
  auto* const out = all.mutable_data_ptr<int64_t>();
  const auto count = [&](int64_t sample, const DecisionProblem& own) {
    ClassTable table(classes);
    if (counting.task == Task::kMulticlass) {
      const kernels::cpu::DecisionCounts found = kernels::cpu::run(own);
      if (found.faults != 0) return false;
      table.take(found);
    } else if (kernels::cpu::run(own, kernels::LabelCounts{table.data(), nullptr}) != 0) {
      return false;
    }
    table.for_each_class([&](int64_t i, std::array<int64_t, 4> each) {
      for (int64_t kind = 0; kind < 4; ++kind)
        out[(((kind * samples) + sample) * classes) + i] = each.at(kind);
    });
    return true;
  };
  return for_each_sample(batch.views.problem, batch, samples, target.element_size(), count)
             ? all
             : at::Tensor();
}

std::array<at::Tensor, 2> class_table(const Classes& classes, const at::Tensor& preds,
                                      const at::Tensor& target, bool as_matrix) {
  const c10::DeviceGuard current(target.device());
  const int64_t count = classes.count;
  const int64_t cells = count * (as_matrix ? count : 3);
  const at::Tensor all = target.new_zeros({cells + 2}, at::kLong);  // then samples and faults
  const at::Tensor table = all.slice(0, 0, cells);
  if (!target.is_cpu() && ops::can_fuse(preds) && ops::can_fuse(target)) {
    LabelViews views(classes, preds, target);
    views.problem.counter = as_matrix ? Counter::kMatrix : Counter::kPerClass;
    auto* const first = all.mutable_data_ptr<int64_t>();
    int64_t* const faults = first + cells + 1;
    ops::DeviceLaunch(target.device(), "devmetrics.torchmetrics")
        .run(&kernels::DeviceKernels::count_decisions, views.problem,
             kernels::DecisionTables{
                 1, {{first, first + cells, {faults, faults, faults}, views.problem.counter, 0}}});
    return {table.view({-1, count}), all[-1]};
  }
  const ops::Decisions found({.op = {}, .ignore_index = classes.ignored},
                             {ops::Task::kMulticlass, count, has_scores(preds, target)}, preds,
                             target);
  const at::Tensor kept = found.targets.kept.flatten().to(at::kLong);
  const at::Tensor actual = found.targets.labels.flatten();
  const at::Tensor predicted = found.predicted.flatten();
  at::Tensor faults = found.faults[0].bitwise_or(found.faults[1]);
  if (found.faults[2].defined()) faults = faults.bitwise_or(found.faults[2]);
  if (as_matrix)
    return {table.scatter_add(0, predicted.add(actual, count), kept).view({-1, count}),
            faults.sum()};
  return {table.view({3, count})
              .scatter_add(1, at::stack({actual, predicted, actual}),
                           at::stack({kept.mul(predicted.eq(actual)), kept, kept})),
          faults.sum()};
}

}  // namespace devmetrics::detail::drop_in
