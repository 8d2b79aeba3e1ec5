#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// The sizes of the predicted clusters, of the true ones, and of their intersections. None is 0.
struct Contingency {
  /// How many pairs of samples share a cluster.
  static double pairs(const std::vector<double>& sizes);
  double entropy(const std::vector<double>& sizes) const;
  double mutual_information() const;

  std::vector<double> predicted;
  std::vector<double> actual;
  std::vector<double> shared;
  double samples;
};

/// Keeps the two labels of each sample, which may be any integers.
class LabelPairs final : public Numeric {
 public:
  explicit LabelPairs(Setup& setup);

  void read(const Batch& batch, Delta& delta) const override;

  template <double (*kScore)(const LabelPairs&, const Contingency&)>
  at::Tensor scored(const State& state) const {
    return state[labels_].new_full({}, kScore(*this, contingency(state)), at::kDouble);
  }

 private:
  Contingency contingency(const State& state) const;

  Slot labels_;
};

}  // namespace devmetrics::builtin
