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

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
    visit("logits", self.logits);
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

  static void fields(auto& self, auto visit) {
    visit("rec_thresholds", self.rec_thresholds);
    visit("class_mean", self.class_mean);
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("logits", self.logits);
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
