// `make generate` writes this file from metrics/classes/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/report.h"

namespace devmetrics::metrics {

struct LabelOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Whether each sample is scored alone, and those scores are kept and averaged. It is only for
  /// mIoU.
  bool per_sample = false;
  /// Whether class 0 is scored. It is only for mIoU.
  bool include_background = true;
  /// Whether y_pred and y hold a mask for each class, as (B, C, ...). It is only for mIoU.
  bool one_hot = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("class_dim", self.class_dim);
    visit("per_sample", self.per_sample);
    visit("include_background", self.include_background);
    visit("one_hot", self.one_hot);
  }
};

struct BalancedAccuracyOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// Scales it so that chance scores 0.
  bool adjusted = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("adjusted", self.adjusted);
    visit("class_dim", self.class_dim);
  }
};

struct TopKOptions {
  int64_t k = 5;
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("k", self.k);
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

struct RatioOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  /// It is one of "per_class", "none", "auto", "macro", "weighted", "micro", "samples".
  Averaged average{};
  /// The score of an undefined class; unset, NaN.
  std::optional<double> zero_division{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Whether each sample is scored alone, and those scores are kept and averaged. It is only for
  /// IoU and JaccardIndex and DiceCoefficient.
  bool per_sample = false;
  /// Whether class 0 is scored. It is only for IoU and JaccardIndex and DiceCoefficient.
  bool include_background = true;
  /// Whether y_pred and y hold a mask for each class, as (B, C, ...). It is only for IoU and
  /// JaccardIndex and DiceCoefficient.
  bool one_hot = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("class_dim", self.class_dim);
    visit("average", self.average);
    visit("zero_division", self.zero_division);
    visit("per_sample", self.per_sample);
    visit("include_background", self.include_background);
    visit("one_hot", self.one_hot);
  }
};

struct FbetaOptions {
  double beta = 1;
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  /// It is one of "per_class", "none", "auto", "macro", "weighted", "micro", "samples".
  Averaged average = "auto";
  /// The score of an undefined class; unset, NaN.
  std::optional<double> zero_division{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("beta", self.beta);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("class_dim", self.class_dim);
    visit("average", self.average);
    visit("zero_division", self.zero_division);
  }
};

struct ConfusionOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// Divides by the total, by each row's, or by each column's. It is one of "samples", "recall",
  /// "precision".
  std::optional<std::string> average{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("average", self.average);
    visit("class_dim", self.class_dim);
  }
};

struct MultiLabelConfusionOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool normalized = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("normalized", self.normalized);
    visit("class_dim", self.class_dim);
  }
};

struct KappaOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// It is one of "linear", "quadratic".
  std::optional<std::string> weights{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("weights", self.weights);
    visit("class_dim", self.class_dim);
  }
};

struct SingleLabelOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

struct ReportOptions {
  double beta = 1;
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  /// The score of an undefined class; unset, NaN.
  std::optional<double> zero_division{};

  static void fields(auto& self, auto visit) {
    visit("beta", self.beta);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("class_dim", self.class_dim);
    visit("zero_division", self.zero_division);
  }
};

struct CalibrationOptions {
  int64_t bins = 15;
  /// It is one of "l1", "l2", "max".
  std::string norm = "l1";
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("bins", self.bins);
    visit("norm", self.norm);
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

/// The share of samples that are right; with is_multilabel, in every label.
class DEVMETRICS_API Accuracy final
    : public MetricOf<Accuracy, LabelOptions, detail::Defined<Metric>> {
 public:
  explicit Accuracy(const Options& options = {});
};

/// The mean recall of the classes that were a target.
class DEVMETRICS_API BalancedAccuracy final
    : public MetricOf<BalancedAccuracy, BalancedAccuracyOptions, detail::Defined<Metric>> {
 public:
  explicit BalancedAccuracy(const Options& options = {});
};

/// The share of predictions that are wrong; with is_multilabel, of all the labels of all the
/// samples.
class DEVMETRICS_API HammingDistance final
    : public MetricOf<HammingDistance, LabelOptions, detail::Defined<Metric>> {
 public:
  explicit HammingDistance(const Options& options = {});
};

/// The share of samples whose target is among the k highest scores. Ties go to the lowest class.
class DEVMETRICS_API TopKCategoricalAccuracy final
    : public MetricOf<TopKCategoricalAccuracy, TopKOptions, detail::Defined<Metric>> {
 public:
  explicit TopKCategoricalAccuracy(const Options& options = {});
};

/// TP / (TP + FP). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Precision final
    : public MetricOf<Precision, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Precision(const Options& options = {});
};

/// TP / (TP + FN). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Recall final
    : public MetricOf<Recall, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Recall(const Options& options = {});
};

/// TN / (TN + FP). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Specificity final
    : public MetricOf<Specificity, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Specificity(const Options& options = {});
};

/// TN / (TN + FN). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API NegativePredictiveValue final
    : public MetricOf<NegativePredictiveValue, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit NegativePredictiveValue(const Options& options = {});
};

/// (1 + β²) TP / ((1 + β²) TP + β² FN + FP). By default that of class 1 for binary input, and
/// otherwise the mean over classes.
class DEVMETRICS_API Fbeta final
    : public MetricOf<Fbeta, FbetaOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Fbeta(const Options& options = {});
};

/// Fbeta with a beta of 1.
class DEVMETRICS_API F1Score final
    : public MetricOf<F1Score, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit F1Score(const Options& options = {});
};

/// TP / (TP + FP + FN), by default of each class.
class DEVMETRICS_API IoU final
    : public MetricOf<IoU, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit IoU(const Options& options = {});

  /// Each sample's id and scores. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// IoU by its other name.
class DEVMETRICS_API JaccardIndex final
    : public MetricOf<JaccardIndex, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit JaccardIndex(const Options& options = {});

  /// Each sample's id and scores. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// 2 TP / (2 TP + FP + FN), by default of each class.
class DEVMETRICS_API DiceCoefficient final
    : public MetricOf<DiceCoefficient, RatioOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit DiceCoefficient(const Options& options = {});

  /// Each sample's id and scores. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// The mean IoU of the classes that were a target or predicted.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API mIoU final : public MetricOf<mIoU, LabelOptions, detail::Defined<Metric>> {
 public:
  explicit mIoU(const Options& options = {});

  /// Each sample's id and scores. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// Counts, with a row for each target and a column for each prediction.
class DEVMETRICS_API ConfusionMatrix final
    : public MetricOf<ConfusionMatrix, ConfusionOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit ConfusionMatrix(const Options& options = {});
};

/// [[TN, FP], [FN, TP]] for each label of (B, labels, ...) input.
class DEVMETRICS_API MultiLabelConfusionMatrix final
    : public MetricOf<MultiLabelConfusionMatrix, MultiLabelConfusionOptions,
                      detail::Defined<Metric>, at::Tensor> {
 public:
  explicit MultiLabelConfusionMatrix(const Options& options = {});
};

/// Agreement beyond chance: 1 - observed disagreement / expected disagreement.
class DEVMETRICS_API CohenKappa final
    : public MetricOf<CohenKappa, KappaOptions, detail::Defined<Metric>> {
 public:
  explicit CohenKappa(const Options& options = {});
};

/// The correlation of predicted and true classes.
class DEVMETRICS_API MatthewsCorrCoef final
    : public MetricOf<MatthewsCorrCoef, SingleLabelOptions, detail::Defined<Metric>> {
 public:
  explicit MatthewsCorrCoef(const Options& options = {});
};

/// Precision, recall, F-score and support for each class, and their averages.
class DEVMETRICS_API ClassificationReport final
    : public MetricOf<ClassificationReport, ReportOptions, detail::Defined<Metric>, Report> {
 public:
  explicit ClassificationReport(const Options& options = {});
};

/// The gap between confidence and accuracy, over equal bins of confidence. y_pred holds
/// probabilities: of each class, or of class 1.
class DEVMETRICS_API CalibrationError final
    : public MetricOf<CalibrationError, CalibrationOptions, detail::Defined<Metric>> {
 public:
  explicit CalibrationError(const Options& options = {});
};

}  // namespace devmetrics::metrics
