#pragma once

#include "devmetrics/metrics/classes.h"
#include "devmetrics/subgroups.h"

namespace devmetrics::ops {
struct Decisions;
}

namespace devmetrics::metrics {

struct SubgroupOptions {
  std::vector<int64_t> groups{0, 1};            ///< Samples of any other group are left out.
  std::shared_ptr<const Metric> base_metric{};  ///< Only its kind and its settings matter.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("groups", self.groups); }
};

struct DisparityOptions {
  std::vector<int64_t> groups{0, 1};  ///< Samples of any other group are left out.
  std::optional<int64_t> num_classes{};
  std::optional<double> threshold{};
  std::optional<int64_t> ignore_index{};
  bool is_multilabel = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("groups", self.groups);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
  }
};

namespace detail {

/// The base of metrics that are the largest gap between groups in some rates of decisions.
class DEVMETRICS_API DisparityMetric : public LabelMetric {
 protected:
  DisparityMetric(std::string name, Settings settings, const Placement& placement,
                  const DisparityOptions& options, Needs needs);

  /// For each sample, the numerator of each rate and then their denominator.
  virtual at::Tensor tally(const ops::Decisions& decisions, const ops::LabelShape& shape) const = 0;

 private:
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Kernel groups_;
  Slot counts_ = declare(StateSpec::count("counts", StateSpec::kFromFirstBatch));
};

}  // namespace detail

/// For each class or label, the share of samples for which it is predicted.
class DEVMETRICS_API SelectionRate final
    : public MetricOf<SelectionRate, LabelOptions, detail::RatioMetric, at::Tensor> {
 public:
  explicit SelectionRate(const Options& options = {});

 private:
  detail::Fraction fraction(const detail::ClassCounts& counts) const override;
};

/// The value of base_metric for each group, and NaN for one that has none. update() takes groups,
/// on the host.
class DEVMETRICS_API SubgroupMetric final
    : public MetricOf<SubgroupMetric, SubgroupOptions, devmetrics::detail::SubgroupsOf,
                      at::Tensor> {
 public:
  explicit SubgroupMetric(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The largest gap between two groups in any element of base_metric's value. update() takes groups,
/// on the host.
class DEVMETRICS_API SubgroupDifference final
    : public MetricOf<SubgroupDifference, SubgroupOptions, devmetrics::detail::SubgroupsOf> {
 public:
  explicit SubgroupDifference(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The largest gap in Accuracy between two groups. update() takes groups.
class DEVMETRICS_API SubgroupAccuracyDifference final
    : public MetricOf<SubgroupAccuracyDifference, DisparityOptions, detail::DisparityMetric> {
 public:
  explicit SubgroupAccuracyDifference(const Options& options = {});

 private:
  at::Tensor tally(const ops::Decisions& decisions, const ops::LabelShape& shape) const override;
};

/// The largest gap in any class's SelectionRate between two groups. update() takes groups.
class DEVMETRICS_API DemographicParityDifference final
    : public MetricOf<DemographicParityDifference, DisparityOptions, detail::DisparityMetric> {
 public:
  explicit DemographicParityDifference(const Options& options = {});

 private:
  at::Tensor tally(const ops::Decisions& decisions, const ops::LabelShape& shape) const override;
};

}  // namespace devmetrics::metrics
