#include <algorithm>

#include "metrics/curves/scores.h"

namespace devmetrics::builtin {
namespace {

std::vector<double> recalls_of(const Scores& scores) {
  return scores.find_option<std::vector<double>>("rec_thresholds").value_or(std::vector<double>());
}

std::shared_ptr<const Statistic> read_at_recalls(Setup& setup) {
  auto scores = std::make_shared<Scores>(setup);
  const auto* recalls = std::get_if<std::vector<double>>(&setup.setting("rec_thresholds"));
  TORCH_CHECK_VALUE(
      recalls == nullptr ||
          (!recalls->empty() && std::ranges::is_sorted(*recalls) &&
           std::ranges::all_of(*recalls, [](double each) { return each >= 0 && each <= 1; })),
      scores->name(), ": rec_thresholds must rise from 0 or more to at most 1, but is ",
      at::ArrayRef<double>(*recalls));
  return scores;
}

at::Tensor area_under_roc(const Scores& scores, const State& state) {
  return scores.averaged(state, "average", &ops::Curve::area_under_roc);
}

at::Tensor average_precision(const Scores& scores, const State& state) {
  return scores.averaged(state, "average",
                         [](const ops::Curve& curve) { return curve.average_precision(); });
}

at::Tensor mean_average_precision(const Scores& scores, const State& state) {
  return scores.averaged(state, "class_mean",
                         [recalls = recalls_of(scores)](const ops::Curve& curve) {
                           return curve.average_precision(recalls);
                         });
}

at::Tensor roc_curve(const Scores& scores, const State& state) {
  return scores.points(state, {0, 0}, [](const ops::Curve& all, const ops::CurvePoint& point) {
    return std::array{point.negatives / all.negatives(), point.positives / all.positives()};
  });
}

at::Tensor precision_recall_curve(const Scores& scores, const State& state) {
  return scores
      .points(state, {1, 0},
              [](const ops::Curve& all, const ops::CurvePoint& point) {
                return std::array{point.positives / (point.positives + point.negatives),
                                  point.positives / all.positives()};
              })
      .flip(1);
}

}  // namespace

Family family::curves() {
  Family all{.name = "curves", .example = "torch.rand(16), torch.arange(16) % 2"};
  const std::vector averages{"macro", "weighted", "micro", "none", "per_class"};
  const Option bins =
      option::integer("bins", option::kUnset, "Unset, it is exact and keeps every score.");
  const Option range =
      option::numbers("score_range", std::vector{0.0, 1.0}, "What the bins cover.");
  const Option logits =
      option::flag("logits", false, "Takes the softmax or the sigmoid of y_pred first.");
  const OptionSet of_curves{"CurveOptions", {option::ignore_index(), bins, range, logits}};
  const OptionSet of_areas{"AreaOptions",
                           {option::num_classes(), option::ignore_index(), option::is_multilabel(),
                            option::averaged("average", "macro", averages), bins, range, logits}};

  all.add({.name = "ROC_AUC",
           .doc = "The area under the ROC curve; for several classes, of each against the rest.",
           .options = of_areas,
           .statistic = reads<Scores>(),
           .readout = area_under_roc,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "AveragePrecision",
           .doc = "The sum over thresholds of precision times the gain in recall.",
           .options = of_areas,
           .statistic = reads<Scores>(),
           .readout = average_precision,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "MeanAveragePrecision",
           .doc = "AveragePrecision, averaged by class_mean, and perhaps only at the recalls in "
                  "rec_thresholds.",
           .options = {"MeanAveragePrecisionOptions",
                       {option::numbers("rec_thresholds", option::kUnset,
                                        "Rising recalls to sample the curve at."),
                        option::averaged("class_mean", "macro", averages), option::num_classes(),
                        option::ignore_index(), option::is_multilabel(), logits}},
           .statistic = read_at_recalls,
           .readout = mean_average_precision,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "RocCurve",
           .doc = "Three rows for binary input: false positive rate, true positive rate and "
                  "threshold, from a threshold of infinity down.",
           .options = of_curves,
           .statistic = reads<Scores>(),
           .readout = roc_curve,
           .value = kTensor,
           .sampling = sampled::kCurve});

  all.add({.name = "PrecisionRecallCurve",
           .doc = "Three rows for binary input: precision, recall and threshold, up to a threshold "
                  "of infinity, where they are 1 and 0.",
           .options = of_curves,
           .statistic = reads<Scores>(),
           .readout = precision_recall_curve,
           .value = kTensor,
           .sampling = sampled::kCurve});
  return all;
}

}  // namespace devmetrics::builtin
