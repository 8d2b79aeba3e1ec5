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
  const double highest_rate = scores.find_option<double>("max_fpr").value_or(1);
  return scores.averaged(state, "average", [&](const ops::Curve& curve) {
    return highest_rate == 1 ? curve.area_under_roc() : curve.partial_area_under_roc(highest_rate);
  });
}

at::Tensor equal_error_rate(const Scores& scores, const State& state) {
  return scores.averaged(state, "average", [&](const ops::Curve& curve) {
    return curve.equal_error_rate(scores.is_on("interpolate"));
  });
}

/// For a metric with an option that is a share.
auto reads_scores_with(const char* option) {
  return [option](Setup& setup) -> std::shared_ptr<const Statistic> {
    auto scores = std::make_shared<Scores>(setup);
    const double share = scores->find_option<double>(option).value_or(0);
    TORCH_CHECK_VALUE(share >= 0 && share <= 1, scores->name(), ": ", option,
                      " must be from 0 to 1, but is ", share);
    return scores;
  };
}

enum class Rate : uint8_t { kPrecision, kRecall, kSpecificity };

/// The best `kWanted` among the thresholds at which `kHeld` reaches the option `at_least`, and that
/// threshold. A tie goes to the higher `kHeld`.
template <Rate kWanted, Rate kHeld>
std::pair<double, double> operating_point(const Scores& scores, const ops::Curve& curve) {
  const bool needs_negatives = kWanted == Rate::kSpecificity || kHeld == Rate::kSpecificity;
  if (curve.positives() == 0 || (needs_negatives && curve.negatives() == 0)) return {NAN, NAN};
  const auto at_least = scores.option<double>("at_least");
  std::tuple best(0.0, -1.0, double{NAN});
  const auto consider = [&](const ops::CurvePoint& point) {
    const auto rate = [&](Rate which) {
      if (which == Rate::kRecall) return point.positives / curve.positives();
      if (which == Rate::kSpecificity)
        return (curve.negatives() - point.negatives) / curve.negatives();
      return point.positives / (point.positives + point.negatives);
    };
    const std::tuple here(rate(kWanted), rate(kHeld), point.threshold);
    if (rate(kHeld) >= at_least && here > best) best = here;
  };
  consider({HUGE_VAL, 0, 0});  // where nothing is accepted, and precision is NaN
  curve.for_each_point(consider);
  return {std::get<0>(best), std::get<2>(best)};
}

template <Rate kWanted, Rate kHeld>
Definition operating(const char* name, const char* doc, std::vector<Option> options) {
  options.insert(options.begin(),
                 option::number("at_least", 0.9, "The least value of the rate that is held."));
  return {.name = name,
          .doc = doc,
          .options = {"OperatingPointOptions", std::move(options)},
          .positional = "at_least",
          .statistic = reads_scores_with("at_least"),
          .readout =
              [](const Scores& scores, const State& state) {
                return scores.averaged(state, "average", [&](const ops::Curve& curve) {
                  return operating_point<kWanted, kHeld>(scores, curve).first;
                });
              },
          .listings = {{"threshold",
                        "The lowest score that is accepted at that point, for each class. It is "
                        "NaN if there is no such point.",
                        Listing::Form::kFigures,
                        [](const Scores& scores, const State& state) {
                          return Samples{
                              {}, scores.thresholds(state, [&](const ops::Curve& curve) {
                                return operating_point<kWanted, kHeld>(scores, curve).second;
                              })};
                        }}},
          .value = kTensor,
          .better = kHigher,
          .sampling = {0, 1, detail::Sampling::Kind::kQuantile}};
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
  const OptionSet of_areas{
      "AreaOptions",
      {option::num_classes(), option::ignore_index(), option::is_multilabel(),
       option::averaged("average", "macro", averages), bins, range, logits, option::class_dim()}};
  const auto with = [&](const char* type, Option more) {
    OptionSet set{type, of_areas.all};
    set.all.push_back(std::move(more));
    return set;
  };

  all.add({.name = "ROC_AUC",
           .doc = "The area under the ROC curve; for several classes, of each against the rest.",
           .options = with("AreaOptions", option::positive(option::number(
                                              "max_fpr", option::kUnset,
                                              "Only the area up to this false positive rate, "
                                              "scaled so that chance still scores 0.5."))),
           .statistic = reads_scores_with("max_fpr"),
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

  all.add(
      {.name = "MeanAveragePrecision",
       .doc = "AveragePrecision, averaged by class_mean, and perhaps only at the recalls in "
              "rec_thresholds.",
       .options = {"MeanAveragePrecisionOptions",
                   {option::numbers("rec_thresholds", option::kUnset,
                                    "Rising recalls to sample the curve at."),
                    option::averaged("class_mean", "macro", averages), option::num_classes(),
                    option::ignore_index(), option::is_multilabel(), logits, option::class_dim()}},
       .statistic = read_at_recalls,
       .readout = mean_average_precision,
       .value = kTensor,
       .better = kHigher,
       .sampling = sampled::kZeroToOne});

  all.add({.name = "EqualErrorRate",
           .doc = "The mean of the false positive and false negative rates, at the threshold where "
                  "they are closest.",
           .options = with(
               "EqualErrorOptions",
               option::flag(
                   "interpolate", false,
                   "Takes the point between two thresholds where the rates are exactly equal.")),
           .statistic = reads<Scores>(),
           .readout = equal_error_rate,
           .value = kTensor,
           .better = kLower,
           .sampling = {0, 1, detail::Sampling::Kind::kQuantile}});

  using enum Rate;
  all.add(operating<kRecall, kPrecision>("RecallAtPrecision",
                                         "The best recall among the thresholds whose precision is "
                                         "at_least or more, and 0 if there are none.",
                                         of_areas.all));
  all.add(operating<kPrecision, kRecall>(
      "PrecisionAtRecall",
      "The best precision among the thresholds whose recall is at_least or more.", of_areas.all));
  all.add(operating<kRecall, kSpecificity>(
      "SensitivityAtSpecificity",
      "The best recall among the thresholds whose specificity is at_least or more.", of_areas.all));
  all.add(operating<kSpecificity, kRecall>(
      "SpecificityAtSensitivity",
      "The best specificity among the thresholds whose recall is at_least or more.", of_areas.all));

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
