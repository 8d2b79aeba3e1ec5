#pragma once

#include "metrics/classes/labelled.h"
#include "metrics/common/cases.h"
#include "metrics/segmentation/surfaces.h"

namespace devmetrics::builtin {

/// Scores each class of each sample by the distances between its predicted and true surfaces. The
/// metrics of a group find those once.
class SurfaceDistances : public Fanned<Labelled> {
 public:
  /// From each predicted voxel to the true surface, and back. The second is empty unless a metric
  /// asks for both.
  using BothWays = std::array<std::vector<double>, 2>;

  SurfaceDistances(Setup& setup, bool needs_both_ways);

  void check(const Batch& batch) const override;
  at::DimVector units(const Batch& batch) const override { return {detail::samples_in(batch)}; }
  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;

  at::Tensor means(const State& state) const { return cases_.means(state); }
  Samples samples(const State& state) const { return cases_.samples(state); }

 protected:
  /// `index` counts the classes that are scored. It may reorder the distances.
  virtual double score(BothWays& distances, int64_t index) const = 0;

  /// The score of a class that only one side has.
  virtual double score_of_missing() const;

  /// Throws unless the options suit this many scored classes.
  virtual void check_classes(int64_t /*count*/) const {}

 private:
  ops::Grid grid_of(const Batch& batch, const ops::LabelShape& shape) const;

  /// Three numbers for each sample.
  std::vector<std::array<double, 3>> spacings_of(const Batch& batch, const ops::Grid& grid,
                                                 const Weights& weights) const;

  /// y_pred and y as contiguous labels of a narrow dtype, with 0 in samples that are left out.
  std::array<at::Tensor, 2> labels_of(const Batch& batch, const ops::LabelShape& shape,
                                      const Weights& weights, std::span<Delta> deltas) const;

  /// For y_pred and for y, one for each scored class of each sample.
  std::array<std::vector<ops::Surface>, 2> surfaces_of(const std::array<at::Tensor, 2>& labels,
                                                       const ops::Grid& grid,
                                                       int64_t classes) const;

  bool needs_both_ways_;
  std::vector<double> spacing_;
  Cases cases_;
};

}  // namespace devmetrics::builtin
