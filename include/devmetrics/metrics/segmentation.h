// `make generate` writes this file from metrics/segmentation/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct HausdorffOptions {
  /// Such as 95, of each direction's distances. Unset, the largest.
  std::optional<double> percentile{};
  /// Whether only distances from y_pred to y count.
  bool directed = false;
  /// The score of a class that only one of y_pred and y has. Unset, infinity. NaN leaves it out.
  std::optional<double> missing_distance{};
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Whether y_pred and y hold a mask for each class, as (B, C, ...).
  bool one_hot = false;
  /// Whether class 0 is scored.
  bool include_background = false;
  /// The size of a voxel along each axis. An update may give its own.
  PerAxis<double> spacing = 1;
  /// It is one of "none", "macro".
  Averaged average = "none";
  /// Whether each sample's scores are kept.
  bool per_sample = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("percentile", self.percentile);
    visit("directed", self.directed);
    visit("missing_distance", self.missing_distance);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("one_hot", self.one_hot);
    visit("include_background", self.include_background);
    visit("spacing", self.spacing);
    visit("average", self.average);
    visit("per_sample", self.per_sample);
  }
};

struct SurfaceDistanceOptions {
  /// Whether distances from y to y_pred count too.
  bool symmetric = false;
  /// The score of a class that only one of y_pred and y has. Unset, infinity. NaN leaves it out.
  std::optional<double> missing_distance{};
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Whether y_pred and y hold a mask for each class, as (B, C, ...).
  bool one_hot = false;
  /// Whether class 0 is scored.
  bool include_background = false;
  /// The size of a voxel along each axis. An update may give its own.
  PerAxis<double> spacing = 1;
  /// It is one of "none", "macro".
  Averaged average = "none";
  /// Whether each sample's scores are kept.
  bool per_sample = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("symmetric", self.symmetric);
    visit("missing_distance", self.missing_distance);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("one_hot", self.one_hot);
    visit("include_background", self.include_background);
    visit("spacing", self.spacing);
    visit("average", self.average);
    visit("per_sample", self.per_sample);
  }
};

struct SurfaceDiceOptions {
  /// In the units of spacing: one, or one for each class that is scored.
  PerAxis<double> tolerance = 1;
  /// Needed only for labels of more than 2 classes.
  std::optional<int64_t> num_classes{};
  /// Binary and multilabel scores above it are 1.
  std::optional<double> threshold{};
  /// Whether y_pred and y hold a mask for each class, as (B, C, ...).
  bool one_hot = false;
  /// Whether class 0 is scored.
  bool include_background = false;
  /// The size of a voxel along each axis. An update may give its own.
  PerAxis<double> spacing = 1;
  /// It is one of "none", "macro".
  Averaged average = "none";
  /// Whether each sample's scores are kept.
  bool per_sample = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("tolerance", self.tolerance);
    visit("num_classes", self.num_classes);
    visit("threshold", self.threshold);
    visit("one_hot", self.one_hot);
    visit("include_background", self.include_background);
    visit("spacing", self.spacing);
    visit("average", self.average);
    visit("per_sample", self.per_sample);
  }
};

struct PanopticOptions {
  /// The categories that have instances.
  std::vector<int64_t> things{};
  /// The categories that have none. Any other in y is void.
  std::vector<int64_t> stuffs{};
  /// Whether any other in y_pred is void too, and no error.
  bool allow_unknown_preds_category = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("things", self.things);
    visit("stuffs", self.stuffs);
    visit("allow_unknown_preds_category", self.allow_unknown_preds_category);
  }
};

/// The largest distance from either surface to the other, or a percentile of those distances. It is
/// the mean over samples, for each foreground class.
class DEVMETRICS_API HausdorffDistance final
    : public MetricOf<HausdorffDistance, HausdorffOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit HausdorffDistance(const Options& options = {});

  /// Each sample's id and scores.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// The mean distance from the predicted surface to the true one. It is the mean over samples, for
/// each foreground class.
class DEVMETRICS_API AverageSurfaceDistance final
    : public MetricOf<AverageSurfaceDistance, SurfaceDistanceOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit AverageSurfaceDistance(const Options& options = {});

  /// Each sample's id and scores.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// The share of both surfaces that is within a tolerance of the other. It is the mean over samples,
/// for each foreground class.
class DEVMETRICS_API SurfaceDice final
    : public MetricOf<SurfaceDice, SurfaceDiceOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit SurfaceDice(const Options& options = {});

  /// Each sample's id and scores.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// PQ, SQ and RQ, each the mean over categories. y_pred and y are (B, ..., 2), with each pixel's
/// category and instance.
class DEVMETRICS_API PanopticQuality final
    : public MetricOf<PanopticQuality, PanopticOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit PanopticQuality(const Options& options = {});

  /// The same figures for each category that has had a segment.
  Samples per_class(const Ranks& ranks = {}) const {
    return detail::listed(*this, "per_class", ranks);
  }
};

}  // namespace devmetrics::metrics
