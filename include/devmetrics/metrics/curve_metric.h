#pragma once

#include "devmetrics/metrics/label_metric.h"

namespace devmetrics::ops {
class Curve;
}

namespace devmetrics::metrics::detail {

struct Binning {
  std::optional<int64_t> bins;
  std::vector<double> score_range;
};

/// The base of metrics of the order of scores. It keeps each score and label, or else counts in
/// bins.
class DEVMETRICS_API CurveMetric : public LabelMetric {
 protected:
  CurveMetric(std::string name, Settings settings, const Placement& placement, const Labels& labels,
              Binning binning);

  /// Throws unless the task is binary and both classes were seen.
  ops::Curve binary_curve(const State& state) const;

  /// One for each class or label; one in all for binary input.
  int64_t columns(const State& state) const;
  ops::Curve curve(const State& state, int64_t column) const;
  ops::Curve pooled_curve(const State& state) const;

  [[noreturn]] void throw_one_class() const;

 private:
  void accumulate(const Batch& batch, State& state) const final;

  /// 1, 0 or -1 for ignored, for each of some columns from each row's labels.
  at::Tensor against_the_rest(const at::Tensor& rows, int64_t first, int64_t count,
                              bool is_multiclass) const;

  Binning binning_;
  Slot scores_{};
  Slot labels_{};  // or the bins' counts
};

/// The base of metrics that give each curve a score, and perhaps average those.
class DEVMETRICS_API AreaMetric : public CurveMetric {
 protected:
  AreaMetric(std::string name, Settings settings, const Placement& placement, const Labels& labels,
             Binning binning, Averaged average);

  /// NaN where it is undefined.
  virtual double score(const ops::Curve& curve) const = 0;

 private:
  at::Tensor finish(const State& state) const final;

  Averaged average_;
};

}  // namespace devmetrics::metrics::detail
