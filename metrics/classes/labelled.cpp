#include "metrics/classes/labelled.h"

#include "kernels/cpu/launch.h"
#include "metrics/common/tile_sums.h"

#include <ATen/ops/arange.h>

#include <bit>

namespace devmetrics::builtin {

Option option::num_classes() {
  return integer("num_classes", kUnset, "Needed only for labels of more than 2 classes.");
}
Option option::threshold() {
  return number("threshold", kUnset, "Binary and multilabel scores above it are 1.");
}
Option option::ignore_index() { return integer("ignore_index", kUnset, "Targets to pass over."); }
Option option::is_multilabel() { return flag("is_multilabel", false); }
Option option::one_hot() {
  return flag("one_hot", false, "Whether y_pred and y hold a mask for each class, as (B, C, ...).");
}
Option option::include_background(bool fallback) {
  return flag("include_background", fallback, "Whether class 0 is scored.");
}

Labelled::Labelled(Setup& setup, Needs needs, bool always_multilabel)
    : Statistic(setup),
      spec_{.op = name(),
            .num_classes = find_option<int64_t>("num_classes"),
            .threshold = find_option<double>("threshold"),
            .ignore_index = find_option<int64_t>("ignore_index"),
            .is_multilabel = always_multilabel || is_on("is_multilabel") || is_on("one_hot"),
            .top_k = find_option<int64_t>("k").value_or(0),
            .needs_classes = needs != Needs::kAnyLabels,
            .takes_labels = needs != Needs::kScores},
      has_classes_last_(class_dim_of(*this) == -1),
      drops_background_(find_option<bool>("include_background") == false),
      could_be_one_hot_(find_option<bool>("one_hot") && !spec_.is_multilabel),
      task_(setup.declare(
          StateSpec::agreed("task", "the task (0 binary, 1 multiclass, 2 multilabel)"))),
      classes_(setup.declare(StateSpec::agreed("classes", "the number of classes"))) {
  ops::check_label_spec(spec_);
  const Slot first = setup.declare(StateSpec::fault("nan", "y_pred holds NaN"));
  TORCH_INTERNAL_ASSERT(first.index == kFaults[0].index);
  setup.declare(StateSpec::fault(
      "bad_target",
      "y holds NaN, infinity or another value that is not a class; labels are whole numbers from 0 "
      "to below the number of classes, which is 2 unless y_pred or num_classes says more. Set "
      "ignore_index to pass over a void label"));
  setup.declare(StateSpec::fault(
      "bad_prediction",
      needs == Needs::kScores
          ? "y_pred holds infinity or another score outside the range that the bins cover, or that "
            "probabilities have; pass "
            "probabilities, or set score_range or logits if the metric has those options"
          : "y_pred holds infinity or another value that is not a class; for scores set threshold "
            "(0.5 for probabilities, 0 for logits), and for more than 2 classes set num_classes"));
}

Batch Labelled::classes_second(const Batch& batch) const {
  Batch moved = batch;
  if (!has_classes_last_ || batch.y_pred.dim() < 3) return moved;
  const bool is_alike = batch.y.dim() == batch.y_pred.dim();
  if (batch.y.sizes() == batch.y_pred.sizes() && !spec_.is_multilabel) return moved;  // labels
  moved.y_pred = batch.y_pred.movedim(-1, 1);
  if (!is_alike) return moved;
  moved.y = batch.y.movedim(-1, 1);
  for (at::Tensor* each : {&moved.mask, &moved.weights}) {
    if (!each->defined() || each->dim() < 2 || each->numel() == each->size(0)) continue;
    at::DimVector sizes(each->sizes());
    sizes.resize(batch.y.dim(), 1);
    *each = each->reshape(sizes).movedim(-1, 1);
  }
  return moved;
}

void Labelled::check(const Batch& batch) const {
  if (!has_classes_last_) return void(ops::label_shape(spec_, batch.y_pred, batch.y));
  const Batch moved = classes_second({batch.y_pred, batch.y});
  ops::label_shape(spec_, moved.y_pred, moved.y);
}

at::DimVector Labelled::units(const Batch& batch) const { return at::DimVector(batch.y.sizes()); }

ops::LabelShape Labelled::agreed_shape(const Batch& batch, Delta& delta) const {
  const ops::LabelShape shape = ops::label_shape(spec_, batch.y_pred, batch.y);
  delta.agree(task_, static_cast<int64_t>(shape.task));
  if (shape.task != ops::Task::kBinary) delta.agree(classes_, shape.classes);
  if (could_be_one_hot_ && !has_warned() && batch.y_pred.sizes() == batch.y.sizes())
    doubt_labels(batch.y);
  return shape;
}

void Labelled::doubt_labels(const at::Tensor& y) const {
  if (y.dim() < 4 || y.size(1) < 2 || y.size(1) != spec_.num_classes.value_or(y.size(1))) return;
  const auto sums_to_one = [](const at::Tensor& some) {
    return some.ne(0).sum(1).eq(1).all().item<bool>();
  };
  // One line of the first sample settles it for nearly all labels, so the rest is seldom read.
  at::Tensor line = y.narrow(0, 0, 1);
  while (line.dim() > 3) line = line.select(2, 0);
  const bool is_one_hot = y.is_cpu() ? sums_to_one(line) && sums_to_one(y)
                                     : spec_.num_classes > 2 && y.scalar_type() == at::kBool;
  if (is_one_hot)
    warn_once(
        c10::str("y has shape ", y.sizes(),
                 " and looks like a mask for each class, but is read as labels; set one_hot=True"));
}

ops::LabelShape Labelled::agreed_shape(const Batch& batch, std::span<Delta> deltas) const {
  for (Delta& other : deltas.subspan(1)) agreed_shape(batch, other);
  return agreed_shape(batch, deltas.front());
}

bool Labelled::can_fuse(const Batch& batch) {
  return ops::can_fuse(batch.y_pred) && ops::can_fuse(batch.y);
}

bool Labelled::read_probabilities(const Batch& given, kernels::ProbabilityProblem problem,
                                  Slot sums, std::span<Delta> deltas) const {
  using kernels::ProbabilityProblem;
  using enum SumsWriter::Kind;
  if (!can_fuse(given) || problem.bins > ProbabilityProblem::kMostBins) return false;
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, deltas);
  const auto aim_at = [&](const ops::Series& scores, const ops::Series& targets) {
    problem.labels =
        ops::decision_problem(spec_, shape, scores, targets, kernels::Counter::kCorrect);
    if (!shape.has_scores) problem.labels.classes = 2;
  };
  SumsWriter::Columns columns{{State::kSamples, ProbabilityProblem::kSamples, kCount},
                              {sums, ProbabilityProblem::kSums, kReal}};
  SumsWriter writer;
  if (batch.y.is_cpu()) {
    bool is_sound = true;
    ops::for_each_even_part(batch.y_pred, shape.has_scores, batch.y,
                            [&](const at::Tensor& y_pred, const at::Tensor& y) {
                              const ops::Series scores(y_pred, shape.has_scores);
                              const ops::Series targets(y, /*has_series=*/false);
                              aim_at(scores, targets);
                              const auto [row, faults] = kernels::cpu::run(problem);
                              is_sound = is_sound && faults == 0;
                              writer.add(SumsWriter::kEveryMetric, columns,
                                         {row.begin(), row.end()});
                            });
    if (!is_sound) return false;
  } else {
    const ops::Series scores(ops::in_memory_order(batch.y_pred, batch.y), shape.has_scores);
    const ops::Series targets(ops::in_memory_order(batch.y, batch.y_pred), /*has_series=*/false);
    aim_at(scores, targets);
    const ops::DeviceLaunch launch(batch.y.device(), name());
    const at::Tensor tiles = SumsWriter::tiles_for(batch.y_pred, batch.y.numel(), problem.width());
    launch.run(&kernels::DeviceKernels::sum_probabilities, problem, tiles.size(0),
               tiles.mutable_data_ptr<double>());
    for (int64_t fault = 0; const Slot flag : kFaults) columns.push_back({flag, fault++, kFlag});
    writer.add(SumsWriter::kEveryMetric, columns, tiles, launch);
  }
  std::move(writer).hand_to(deltas);
  return true;
}

void Labelled::fail_on(int faults) const {
  if (faults != 0) fail(kFaults.at(std::countr_zero(static_cast<unsigned>(faults))));
}

bool Labelled::is_binary(const State& state) const {
  return state.agreed(task_) == static_cast<int64_t>(ops::Task::kBinary);
}

void Labelled::screen(const ops::Faults& faults, std::span<Delta> deltas) {
  for (size_t i = 0; i < faults.size(); ++i) {
    if (faults[i].defined()) Delta::screen_all(deltas, kFaults[i], faults[i]);
  }
}

at::Tensor Labelled::without_ignored(const at::Tensor& per_class, double fill) const {
  if (!spec_.ignore_index || spec_.is_multilabel) return per_class;
  const at::Tensor classes = at::arange(per_class.size(-1), per_class.options().dtype(at::kLong));
  return per_class.masked_fill(classes.eq(*spec_.ignore_index), fill);
}

}  // namespace devmetrics::builtin
