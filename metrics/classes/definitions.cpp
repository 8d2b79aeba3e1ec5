#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include "core/kept_samples.h"
#include "metrics/classes/case_ratios.h"
#include "metrics/classes/confidences.h"

namespace devmetrics::builtin {
namespace {

Fraction precision(const Statistic& /*self*/, const ClassCounts& counts) {
  return {counts.hits, counts.predicted};
}

Fraction recall(const Statistic& /*self*/, const ClassCounts& counts) {
  return {counts.hits, counts.actual};
}

Fraction specificity(const Statistic& /*self*/, const ClassCounts& counts) {
  const at::Tensor negatives = counts.total - counts.actual;
  return {negatives - counts.predicted + counts.hits, negatives};
}

Fraction negative_predictive_value(const Statistic& /*self*/, const ClassCounts& counts) {
  const at::Tensor rejected = counts.total - counts.predicted;
  return {rejected - counts.actual + counts.hits, rejected};
}

Fraction f_score(const Statistic& self, const ClassCounts& counts) {
  const double beta = self.find_option<double>("beta").value_or(1);
  return {(1 + (beta * beta)) * counts.hits, (beta * beta * counts.actual) + counts.predicted};
}

Fraction overlap_over_union(const Statistic& /*self*/, const ClassCounts& counts) {
  return {counts.hits, counts.predicted + counts.actual - counts.hits};
}

at::Tensor confusion_matrix(const Decisions& decisions, const State& state) {
  const auto average = decisions.find_option<std::string>("average");
  if (!average) return decisions.table(state);
  const at::Tensor counts = decisions.float_table(state);
  return counts / (average == "samples"
                       ? counts.sum()
                       : counts.sum(average == "recall" ? 1 : 0, /*keepdim=*/true));
}

at::Tensor matrix_of_each_label(const Decisions& decisions, const State& state) {
  const bool divides = decisions.is_on("normalized");
  const at::Tensor counts = divides ? decisions.float_table(state) : decisions.table(state);
  const at::Tensor false_positives = counts[1] - counts[0];
  const at::Tensor cells = at::stack(
      {counts[3] - counts[2] - false_positives, false_positives, counts[2] - counts[0], counts[0]},
      1);
  return (divides ? cells / counts[3].unsqueeze(1) : cells).view({-1, 2, 2});
}

std::shared_ptr<const Statistic> read_for_kappa(Setup& setup) {
  const bool has_weights = std::holds_alternative<std::string>(setup.setting("weights"));
  return std::make_shared<Decisions>(setup, has_weights ? Counter::kMatrix : Counter::kPerClass);
}

at::Tensor cohen_kappa(const Decisions& decisions, const State& state) {
  const auto weights = decisions.find_option<std::string>("weights");
  if (!weights) {
    const auto [hits, predicted, actual, total] = decisions.class_counts(state);
    return 1 - (total[0] * (actual - hits).sum() / (actual * (predicted.sum() - predicted)).sum());
  }
  const at::Tensor counts = decisions.float_table(state);
  const at::Tensor classes = at::arange(counts.size(0), counts.options());
  const at::Tensor cost = (classes.unsqueeze(1) - classes).abs().pow(weights == "linear" ? 1 : 2);
  const at::Tensor expected = counts.sum(1, /*keepdim=*/true) * counts.sum(0) / counts.sum();
  return 1 - ((cost * counts).sum() / (cost * expected).sum());
}

at::Tensor matthews(const Decisions& decisions, const State& state) {
  const auto [hits, predicted, actual, total] = decisions.class_counts(state);
  const at::Tensor covariance = ((hits * total) - (predicted * actual)).sum();
  const at::Tensor spread =
      (predicted * (predicted.sum() - predicted)).sum() * (actual * (total - actual)).sum();
  // With weights, rounding may leave a covariance where there is no spread.
  return (covariance / spread.sqrt()).masked_fill(spread.eq(0), NAN);
}

at::Tensor balanced_accuracy(const Decisions& decisions, const State& state) {
  const ClassCounts counts = decisions.class_counts(state);
  at::Tensor mean = mean_of_defined(counts.hits / counts.actual);
  if (!decisions.is_on("adjusted")) return mean;
  const at::Tensor classes = counts.actual.gt(0).sum();
  return (((mean * classes) - 1) / (classes - 1)).masked_fill(classes.lt(2), NAN);
}

std::shared_ptr<const Statistic> read_for_hamming(Setup& setup) {
  const bool is_multilabel = std::get<bool>(setup.setting("is_multilabel"));
  return std::make_shared<Decisions>(setup, is_multilabel ? Counter::kPerClass : Counter::kCorrect);
}

at::Tensor hamming_distance(const Decisions& decisions, const State& state) {
  if (!decisions.spec().is_multilabel) return 1 - decisions.share_right(state);
  const auto [hits, predicted, actual, total] = decisions.class_counts(state);
  return (predicted + actual - (2 * hits)).sum() / total.sum();
}

std::shared_ptr<const Statistic> read_for_report(Setup& setup) {
  auto decisions = std::make_shared<Decisions>(setup, Counter::kPerClass);
  zero_division_of(*decisions);
  return decisions;
}

at::Tensor report(const Decisions& decisions, const State& state) {
  const ClassCounts counts = decisions.class_counts(state);
  const Fraction f = f_score(decisions, counts);
  const auto column = [&](const at::Tensor& all) {
    const at::Tensor scores = decisions.without_ignored(
        all.masked_fill(all.isnan(), zero_division_of(decisions).value_or(NAN)));
    return at::cat(
        {scores, at::stack({mean_of_defined(scores), mean_of_defined(scores, counts.actual)})});
  };
  return at::stack({column(counts.hits / counts.predicted), column(counts.hits / counts.actual),
                    column(f.numerator / f.denominator),
                    at::cat({counts.actual, counts.actual.sum().expand({2})})},
                   1);
}

at::Tensor calibration_error(const Confidences& bins, const State& state) {
  const auto& norm = bins.option<std::string>("norm");
  const at::Tensor sums = bins.sums(state);
  const at::Tensor gaps = (sums[1] - sums[2]).abs() / sums[0].masked_fill(sums[0].eq(0), 1);
  if (norm == "max") return gaps.max();
  return norm == "l1" ? mean_of_defined(gaps, sums[0])
                      : mean_of_defined(gaps.pow(2), sums[0]).sqrt();
}

OptionSet with_zero_division(OptionSet set) {
  set.all.push_back(option::number("zero_division", option::kUnset,
                                   "The score of an undefined class; unset, NaN."));
  return set;
}

OptionSet ratio_options(const char* average) {
  OptionSet set{"RatioOptions", label_options().all};
  set.all.push_back(option::averaged(
      "average", average, {"per_class", "none", "auto", "macro", "weighted", "micro", "samples"}));
  return with_zero_division(std::move(set));
}

OptionSet with_beta(const char* type, std::vector<Option> others) {
  others.insert(others.begin(), option::positive(option::number("beta", 1)));
  return {type, std::move(others)};
}

OptionSet single_label_options(const char* type, std::optional<Option> more = std::nullopt) {
  OptionSet set{type, {option::num_classes(), option::threshold(), option::ignore_index()}};
  if (more) set.all.push_back(std::move(*more));
  set.all.push_back(option::class_dim());
  return set;
}

Samples overlap_of_each(const Labelled& metric, const State& state) {
  const auto* each = dynamic_cast<const CaseRatios*>(&metric);
  TORCH_CHECK_VALUE(each != nullptr, metric.name(), detail::kNoScoresKept);
  return each->cases().samples(state);
}

/// A metric of segmentations, which may be a mean of cases.
Definition overlap(const char* name, const char* doc, const Ratio::Kind& kind) {
  const bool has_average = *kind.average == 0;
  OptionSet options = has_average ? ratio_options("none") : label_options();
  options.all.insert(
      options.all.end(),
      {option::flag("per_sample", false,
                    "Whether each sample is scored alone, and those scores are kept and averaged."),
       option::include_background(true), option::one_hot()});
  return {.name = name,
          .doc = doc,
          .options = std::move(options),
          .positional = "num_classes",
          .statistic =
              [kind](Setup& setup) {
                return std::get<bool>(setup.setting("per_sample")) ? reads<CaseRatios>(kind)(setup)
                                                                   : reads<Ratios>(kind)(setup);
              },
          .readout =
              [](const Labelled& metric, const State& state) {
                const auto* each = dynamic_cast<const CaseRatios*>(&metric);
                return each != nullptr ? each->cases().means(state)
                                       : dynamic_cast<const Ratios&>(metric).averaged(state);
              },
          .listings = {{"samples", "Each sample's id and scores. It needs per_sample=True.",
                        Listing::Form::kSamples, overlap_of_each}},
          .value = has_average ? kTensor : kNumber,
          .better = kHigher,
          .sampling = sampled::kZeroToOne};
}

}  // namespace

Family family::classes() {
  Family all{.name = "classes",
             .example = "torch.randn(16, 6), torch.randint(6, (16,))",
             .includes = {"devmetrics/report.h"}};
  const char* const absent = "the class was neither a target nor predicted";

  all.add({.name = "Accuracy",
           .doc = "The share of samples that are right; with is_multilabel, in every label.",
           .options = label_options(),
           .statistic = reads<Decisions>(Counter::kCorrect),
           .readout = &Decisions::share_right,
           .better = kHigher,
           .sampling = sampled::kShare});

  all.add({.name = "BalancedAccuracy",
           .doc = "The mean recall of the classes that were a target.",
           .options = single_label_options(
               "BalancedAccuracyOptions",
               option::flag("adjusted", false, "Scales it so that chance scores 0.")),
           .statistic = reads<Decisions>(Counter::kPerClass),
           .readout = balanced_accuracy,
           .better = kHigher,
           .sampling = sampled::kUpToOne,
           .why_nan = "all the targets are one class"});

  all.add({.name = "HammingDistance",
           .doc = "The share of predictions that are wrong; with is_multilabel, of all the labels "
                  "of all the samples.",
           .options = label_options(),
           .statistic = read_for_hamming,
           .readout = hamming_distance,
           .better = kLower,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "TopKCategoricalAccuracy",
           .doc = "The share of samples whose target is among the k highest scores. Ties go to the "
                  "lowest class.",
           .options = {"TopKOptions",
                       {option::positive(option::integer("k", 5)), option::ignore_index(),
                        option::class_dim()}},
           .positional = "k",
           .statistic = reads<Decisions>(Counter::kRanks),
           .readout = &Decisions::share_right,
           .better = kHigher,
           .sampling = sampled::kShare});

  all.add({.name = "Precision",
           .doc = "TP / (TP + FP). By default that of class 1 for binary input, and otherwise of "
                  "each class.",
           .options = ratio_options("per_class"),
           .statistic = reads<Ratios>(Ratio::Kind{precision, "the class was never predicted"}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "Recall",
           .doc = "TP / (TP + FN). By default that of class 1 for binary input, and otherwise of "
                  "each class.",
           .options = ratio_options("per_class"),
           .statistic = reads<Ratios>(Ratio::Kind{recall, "the class was never a target"}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "Specificity",
           .doc = "TN / (TN + FP). By default that of class 1 for binary input, and otherwise of "
                  "each class.",
           .options = ratio_options("per_class"),
           .statistic = reads<Ratios>(Ratio::Kind{specificity, "the class was the only target"}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "NegativePredictiveValue",
           .doc = "TN / (TN + FN). By default that of class 1 for binary input, and otherwise of "
                  "each class.",
           .options = ratio_options("per_class"),
           .statistic = reads<Ratios>(
               Ratio::Kind{negative_predictive_value, "the class was the only one predicted"}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "Fbeta",
           .doc = "(1 + β²) TP / ((1 + β²) TP + β² FN + FP). By default that of class 1 for binary "
                  "input, and otherwise the mean over classes.",
           .options = with_beta("FbetaOptions", ratio_options("auto").all),
           .positional = "beta",
           .statistic = reads<Ratios>(Ratio::Kind{f_score, absent}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "F1Score",
           .doc = "Fbeta with a beta of 1.",
           .options = ratio_options("auto"),
           .statistic = reads<Ratios>(Ratio::Kind{f_score, absent}),
           .readout = &Ratios::averaged,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add(overlap("IoU", "TP / (TP + FP + FN), by default of each class.",
                  {overlap_over_union, absent}));
  all.add(overlap("JaccardIndex", "IoU by its other name.", {overlap_over_union, absent}));
  all.add(overlap("DiceCoefficient", "2 TP / (2 TP + FP + FN), by default of each class.",
                  {f_score, absent}));
  all.add(overlap("mIoU", "The mean IoU of the classes that were a target or predicted.",
                  {overlap_over_union, "no class was a target or predicted", "macro"}));

  all.add({.name = "ConfusionMatrix",
           .doc = "Counts, with a row for each target and a column for each prediction.",
           .options = single_label_options(
               "ConfusionOptions",
               option::choice("average", option::kUnset, {"samples", "recall", "precision"},
                              "Divides by the total, by each row's, or by each column's.")),
           .positional = "num_classes",
           .statistic = reads<Decisions>(Counter::kMatrix),
           .readout = confusion_matrix,
           .value = kTensor,
           .sampling = sampled::kFromZero});

  all.add({.name = "MultiLabelConfusionMatrix",
           .doc = "[[TN, FP], [FN, TP]] for each label of (B, labels, ...) input.",
           .options = single_label_options("MultiLabelConfusionOptions",
                                           option::flag("normalized", false)),
           .positional = "num_classes",
           .statistic = reads<Decisions>(Counter::kPerClass, /* always multilabel */ true),
           .readout = matrix_of_each_label,
           .value = kTensor,
           .sampling = sampled::kFromZero,
           .example = "torch.rand(16, 3) > 0.5, torch.rand(16, 3) > 0.5"});

  all.add({.name = "CohenKappa",
           .doc = "Agreement beyond chance: 1 - observed disagreement / expected disagreement.",
           .options = single_label_options(
               "KappaOptions", option::choice("weights", option::kUnset, {"linear", "quadratic"})),
           .statistic = read_for_kappa,
           .readout = cohen_kappa,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .why_nan = "all the targets and predictions are one class"});

  all.add({.name = "MatthewsCorrCoef",
           .doc = "The correlation of predicted and true classes.",
           .options = single_label_options("SingleLabelOptions"),
           .statistic = reads<Decisions>(Counter::kPerClass),
           .readout = matthews,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .why_nan = "all the targets, or all the predictions, are one class"});

  all.add({.name = "ClassificationReport",
           .doc = "Precision, recall, F-score and support for each class, and their averages.",
           .options = with_zero_division(with_beta("ReportOptions", label_options().all)),
           .statistic = read_for_report,
           .readout = report,
           .value = kReport,
           .sampling = {.why_no_interval =
                            "it is a table. Use Precision, Recall and F1Score for each class"}});

  all.add(
      {.name = "CalibrationError",
       .doc = "The gap between confidence and accuracy, over equal bins of confidence. y_pred "
              "holds probabilities: of each class, or of class 1.",
       .options = {"CalibrationOptions",
                   {option::integer("bins", 15), option::choice("norm", "l1", {"l1", "l2", "max"}),
                    option::ignore_index(), option::class_dim()}},
       .statistic = reads<Confidences>(),
       .readout = calibration_error,
       .better = kLower,
       .sampling = sampled::kBiased,
       .example = "torch.rand(16), torch.arange(16) % 2"});
  return all;
}

}  // namespace devmetrics::builtin
