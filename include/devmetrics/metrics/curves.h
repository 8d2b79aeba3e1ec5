#pragma once

#include "devmetrics/metrics/curve_metric.h"

namespace devmetrics::metrics {

struct CurveOptions {
  std::optional<int64_t> ignore_index{};
  std::optional<int64_t> bins{};          ///< Unset, it is exact and keeps every score.
  std::vector<double> score_range{0, 1};  ///< What the bins cover.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ignore_index", self.ignore_index);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
  }
};

struct AreaOptions {
  std::optional<int64_t> num_classes{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  Averaged average = "macro";
  std::optional<int64_t> bins{};
  std::vector<double> score_range{0, 1};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("average", self.average);
    visit("bins", self.bins);
    visit("score_range", self.score_range);
  }
};

struct MeanAveragePrecisionOptions {
  std::optional<std::vector<double>> rec_thresholds{};  ///< Rising recalls to sample the curve at.
  Averaged class_mean = "macro";
  std::optional<int64_t> num_classes{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("rec_thresholds", self.rec_thresholds);
    visit("class_mean", self.class_mean);
    visit("num_classes", self.num_classes);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
  }
};

/// The area under the ROC curve; for several classes, of each against the rest.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API ROC_AUC final
    : public MetricOf<ROC_AUC, AreaOptions, detail::AreaMetric, at::Tensor> {
 public:
  explicit ROC_AUC(const Options& options = {});

 private:
  double score(const ops::Curve& curve) const override;
};

/// The sum over thresholds of precision times the gain in recall.
class DEVMETRICS_API AveragePrecision final
    : public MetricOf<AveragePrecision, AreaOptions, detail::AreaMetric, at::Tensor> {
 public:
  explicit AveragePrecision(const Options& options = {});

 private:
  double score(const ops::Curve& curve) const override;
};

/// AveragePrecision, averaged by class_mean, and perhaps only at the recalls in rec_thresholds.
class DEVMETRICS_API MeanAveragePrecision final
    : public MetricOf<MeanAveragePrecision, MeanAveragePrecisionOptions, detail::AreaMetric,
                      at::Tensor> {
 public:
  explicit MeanAveragePrecision(const Options& options = {});

 private:
  double score(const ops::Curve& curve) const override;
};

/// Three rows for binary input: false positive rate, true positive rate and threshold, from a
/// threshold of infinity down.
class DEVMETRICS_API RocCurve final
    : public MetricOf<RocCurve, CurveOptions, detail::CurveMetric, at::Tensor> {
 public:
  explicit RocCurve(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// Three rows for binary input: precision, recall and threshold, up to a threshold of infinity,
/// where they are 1 and 0.
class DEVMETRICS_API PrecisionRecallCurve final
    : public MetricOf<PrecisionRecallCurve, CurveOptions, detail::CurveMetric, at::Tensor> {
 public:
  explicit PrecisionRecallCurve(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

}  // namespace devmetrics::metrics
