#pragma once

#include "devmetrics/metrics/class_metric.h"

namespace devmetrics::metrics {

struct LabelOptions {
  std::optional<int64_t> num_classes{};   ///< Needed only for labels of more than 2 classes.
  std::optional<double> threshold{};      ///< Binary and multilabel scores above it are 1.
  std::optional<int64_t> ignore_index{};  ///< Targets to pass over.
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
  }
};

struct SingleLabelOptions {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
  }
};

struct RatioOptions {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  Averaged average{};
  std::optional<double> zero_division{};  ///< The score of an undefined class; unset, NaN.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("zero_division", self.zero_division);
  }
};

struct FbetaOptions {
  double beta = 1;
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  Averaged average{};
  std::optional<double> zero_division{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("beta", self.beta);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("zero_division", self.zero_division);
  }
};

struct TopKOptions {
  int64_t k = 5;
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("k", self.k);
    visit("ignore_index", self.ignore_index);
  }
};

struct ConfusionOptions {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  std::optional<std::string> average{};  ///< Divides by "samples", "recall" (rows) or "precision".
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("average", self.average);
  }
};

struct MultiLabelConfusionOptions {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool normalized = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("normalized", self.normalized);
  }
};

struct KappaOptions {
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  std::optional<std::string> weights{};  ///< "linear" or "quadratic".
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("weights", self.weights);
  }
};

struct ReportOptions {
  double beta = 1;
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("beta", self.beta);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
  }
};

struct CalibrationOptions {
  int64_t bins = 15;
  std::string norm = "l1";  ///< Or "l2", or "max".
  std::optional<int64_t> ignore_index{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("bins", self.bins);
    visit("norm", self.norm);
    visit("ignore_index", self.ignore_index);
  }
};

/// The share of samples that are right; with is_multilabel, in every label.
class DEVMETRICS_API Accuracy final : public MetricOf<Accuracy, LabelOptions, detail::ClassMetric> {
 public:
  explicit Accuracy(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The share of samples whose target is among the k highest scores. Ties go to the lowest class.
class DEVMETRICS_API TopKCategoricalAccuracy final
    : public MetricOf<TopKCategoricalAccuracy, TopKOptions, detail::ClassMetric> {
 public:
  explicit TopKCategoricalAccuracy(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// TP / (TP + FP). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Precision final
    : public MetricOf<Precision, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit Precision(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// TP / (TP + FN). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Recall final
    : public MetricOf<Recall, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit Recall(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// TN / (TN + FP). By default that of class 1 for binary input, and otherwise of each class.
class DEVMETRICS_API Specificity final
    : public MetricOf<Specificity, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit Specificity(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// (1 + β²) TP / ((1 + β²) TP + β² FN + FP). By default that of class 1 for binary input, and
/// otherwise the mean over classes.
class DEVMETRICS_API Fbeta final
    : public MetricOf<Fbeta, FbetaOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit Fbeta(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// Fbeta with a beta of 1.
class DEVMETRICS_API F1Score final
    : public MetricOf<F1Score, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit F1Score(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// TP / (TP + FP + FN), by default of each class.
class DEVMETRICS_API IoU final
    : public MetricOf<IoU, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit IoU(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// IoU by its other name.
class DEVMETRICS_API JaccardIndex final
    : public MetricOf<JaccardIndex, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit JaccardIndex(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// 2 TP / (2 TP + FP + FN), by default of each class.
class DEVMETRICS_API DiceCoefficient final
    : public MetricOf<DiceCoefficient, RatioOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit DiceCoefficient(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// The mean IoU of the classes that were a target or predicted.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API mIoU final : public MetricOf<mIoU, LabelOptions, detail::RatioMetric> {
 public:
  explicit mIoU(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// Counts, with a row for each target and a column for each prediction.
class DEVMETRICS_API ConfusionMatrix final
    : public MetricOf<ConfusionMatrix, ConfusionOptions, detail::ClassMetric, at::Tensor> {
 public:
  explicit ConfusionMatrix(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// [[TN, FP], [FN, TP]] for each label of (B, labels, ...) input.
class DEVMETRICS_API MultiLabelConfusionMatrix final
    : public MetricOf<MultiLabelConfusionMatrix, MultiLabelConfusionOptions, detail::ClassMetric,
                      at::Tensor> {
 public:
  explicit MultiLabelConfusionMatrix(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// Agreement beyond chance: 1 - observed disagreement / expected disagreement.
class DEVMETRICS_API CohenKappa final
    : public MetricOf<CohenKappa, KappaOptions, detail::ClassMetric> {
 public:
  explicit CohenKappa(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The correlation of predicted and true classes.
class DEVMETRICS_API MatthewsCorrCoef final
    : public MetricOf<MatthewsCorrCoef, SingleLabelOptions, detail::ClassMetric> {
 public:
  explicit MatthewsCorrCoef(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// A ClassificationReport's value. Streamed, it is a table.
struct DEVMETRICS_API Report {
  /// A row for each class, and then the macro and the weighted average. The columns are precision,
  /// recall, F-score and support; what is undefined is NaN.
  at::Tensor values;

  std::string row_name(int64_t row) const;
};

DEVMETRICS_API std::ostream& operator<<(std::ostream& out, const Report& report);

/// Precision, recall, F-score and support for each class, and their averages.
class DEVMETRICS_API ClassificationReport final
    : public MetricOf<ClassificationReport, ReportOptions, detail::ClassMetric, Report> {
 public:
  explicit ClassificationReport(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The gap between confidence and accuracy, over equal bins of confidence. y_pred holds
/// probabilities: of each class, or of class 1.
class DEVMETRICS_API CalibrationError final
    : public MetricOf<CalibrationError, CalibrationOptions, detail::LabelMetric> {
 public:
  explicit CalibrationError(const Options& options = {});

 private:
  void accumulate(const Batch& batch, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot sums_ =
      declare(StateSpec::sum("sums", StateSpec::kFromFirstBatch));  // samples, confidence, hits
};

}  // namespace devmetrics::metrics
