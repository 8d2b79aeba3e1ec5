// `make generate` writes this file from metrics/curves/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct AreaOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  /// It is one of "macro", "weighted", "micro", "none", "per_class".
  Averaged average = "macro";
  /// Unset, it is exact and keeps every score.
  std::optional<int64_t> bins{};
  /// What the bins cover.
  std::vector<double> score_range = {0, 1};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Takes the softmax or the sigmoid of y_pred first.
  bool logits = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  /// Only the area up to this false positive rate, scaled so that chance still scores 0.5. It is
  /// only for ROC_AUC.
  std::optional<double> max_fpr{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
    visit("logits", self.logits);
    visit("class_dim", self.class_dim);
    visit("max_fpr", self.max_fpr);
  }
};

struct MeanAveragePrecisionOptions {
  /// Rising recalls to sample the curve at.
  std::optional<std::vector<double>> rec_thresholds{};
  /// It is one of "macro", "weighted", "micro", "none", "per_class".
  Averaged class_mean = "macro";
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Takes the softmax or the sigmoid of y_pred first.
  bool logits = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;

  static void fields(auto& self, auto visit) {
    visit("rec_thresholds", self.rec_thresholds);
    visit("class_mean", self.class_mean);
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("logits", self.logits);
    visit("class_dim", self.class_dim);
  }
};

struct EqualErrorOptions {
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  /// It is one of "macro", "weighted", "micro", "none", "per_class".
  Averaged average = "macro";
  /// Unset, it is exact and keeps every score.
  std::optional<int64_t> bins{};
  /// What the bins cover.
  std::vector<double> score_range = {0, 1};
  /// Takes the softmax or the sigmoid of y_pred first.
  bool logits = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  /// Takes the point between two thresholds where the rates are exactly equal.
  bool interpolate = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
    visit("logits", self.logits);
    visit("class_dim", self.class_dim);
    visit("interpolate", self.interpolate);
  }
};

struct OperatingPointOptions {
  /// The least value of the rate that is held.
  double at_least = 0.9;
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  /// It is one of "macro", "weighted", "micro", "none", "per_class".
  Averaged average = "macro";
  /// Unset, it is exact and keeps every score.
  std::optional<int64_t> bins{};
  /// What the bins cover.
  std::vector<double> score_range = {0, 1};
  /// Takes the softmax or the sigmoid of y_pred first.
  bool logits = false;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("at_least", self.at_least);
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
    visit("logits", self.logits);
    visit("class_dim", self.class_dim);
  }
};

struct CurveOptions {
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// Unset, it is exact and keeps every score.
  std::optional<int64_t> bins{};
  /// What the bins cover.
  std::vector<double> score_range = {0, 1};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Takes the softmax or the sigmoid of y_pred first.
  bool logits = false;

  static void fields(auto& self, auto visit) {
    visit("ignore_index", self.ignore_index);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
    visit("logits", self.logits);
  }
};

/// The area under the ROC curve; for several classes, of each against the rest.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API ROC_AUC final
    : public MetricOf<ROC_AUC, AreaOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit ROC_AUC(const Options& options = {});
};

/// The sum over thresholds of precision times the gain in recall.
class DEVMETRICS_API AveragePrecision final
    : public MetricOf<AveragePrecision, AreaOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit AveragePrecision(const Options& options = {});
};

/// AveragePrecision, averaged by class_mean, and perhaps only at the recalls in rec_thresholds.
class DEVMETRICS_API MeanAveragePrecision final
    : public MetricOf<MeanAveragePrecision, MeanAveragePrecisionOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit MeanAveragePrecision(const Options& options = {});
};

/// The mean of the false positive and false negative rates, at the threshold where they are
/// closest.
class DEVMETRICS_API EqualErrorRate final
    : public MetricOf<EqualErrorRate, EqualErrorOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit EqualErrorRate(const Options& options = {});
};

/// The best recall among the thresholds whose precision is at_least or more, and 0 if there are
/// none.
class DEVMETRICS_API RecallAtPrecision final
    : public MetricOf<RecallAtPrecision, OperatingPointOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit RecallAtPrecision(const Options& options = {});

  /// The lowest score that is accepted at that point, for each class. It is NaN if there is no such
  /// point.
  at::Tensor threshold(const Ranks& ranks = {}) const {
    return detail::listed(*this, "threshold", ranks).scores;
  }
};

/// The best precision among the thresholds whose recall is at_least or more.
class DEVMETRICS_API PrecisionAtRecall final
    : public MetricOf<PrecisionAtRecall, OperatingPointOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit PrecisionAtRecall(const Options& options = {});

  /// The lowest score that is accepted at that point, for each class. It is NaN if there is no such
  /// point.
  at::Tensor threshold(const Ranks& ranks = {}) const {
    return detail::listed(*this, "threshold", ranks).scores;
  }
};

/// The best recall among the thresholds whose specificity is at_least or more.
class DEVMETRICS_API SensitivityAtSpecificity final
    : public MetricOf<SensitivityAtSpecificity, OperatingPointOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit SensitivityAtSpecificity(const Options& options = {});

  /// The lowest score that is accepted at that point, for each class. It is NaN if there is no such
  /// point.
  at::Tensor threshold(const Ranks& ranks = {}) const {
    return detail::listed(*this, "threshold", ranks).scores;
  }
};

/// The best specificity among the thresholds whose recall is at_least or more.
class DEVMETRICS_API SpecificityAtSensitivity final
    : public MetricOf<SpecificityAtSensitivity, OperatingPointOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit SpecificityAtSensitivity(const Options& options = {});

  /// The lowest score that is accepted at that point, for each class. It is NaN if there is no such
  /// point.
  at::Tensor threshold(const Ranks& ranks = {}) const {
    return detail::listed(*this, "threshold", ranks).scores;
  }
};

/// Three rows for binary input: false positive rate, true positive rate and threshold, from a
/// threshold of infinity down.
class DEVMETRICS_API RocCurve final
    : public MetricOf<RocCurve, CurveOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit RocCurve(const Options& options = {});
};

/// Three rows for binary input: precision, recall and threshold, up to a threshold of infinity,
/// where they are 1 and 0.
class DEVMETRICS_API PrecisionRecallCurve final
    : public MetricOf<PrecisionRecallCurve, CurveOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit PrecisionRecallCurve(const Options& options = {});
};

}  // namespace devmetrics::metrics
