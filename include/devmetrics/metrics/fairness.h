// `make generate` writes this file from metrics/fairness/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/classes.h"
#include "devmetrics/subgroups.h"

namespace devmetrics::metrics {

struct DisparityOptions {
  /// Samples of any other group are left out.
  std::vector<int64_t> groups = {0, 1};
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

  static void fields(auto& self, auto visit) {
    visit("groups", self.groups);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("ignore_index", self.ignore_index);
    visit("is_multilabel", self.is_multilabel);
    visit("class_dim", self.class_dim);
  }
};

/// For each class or label, the share of samples for which it is predicted.
class DEVMETRICS_API SelectionRate final
    : public MetricOf<SelectionRate, LabelOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit SelectionRate(const Options& options = {});
};

/// The largest gap in Accuracy between two groups. update() takes groups.
class DEVMETRICS_API SubgroupAccuracyDifference final
    : public MetricOf<SubgroupAccuracyDifference, DisparityOptions, detail::Defined<Metric>> {
 public:
  explicit SubgroupAccuracyDifference(const Options& options = {});
};

/// The largest gap in any class's SelectionRate between two groups. update() takes groups.
class DEVMETRICS_API DemographicParityDifference final
    : public MetricOf<DemographicParityDifference, DisparityOptions, detail::Defined<Metric>> {
 public:
  explicit DemographicParityDifference(const Options& options = {});
};

}  // namespace devmetrics::metrics
