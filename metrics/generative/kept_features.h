#pragma once

#include "metrics/generative/features.h"

namespace devmetrics::builtin {

/// The features of every generated (y_pred) and real (y) sample.
class KeptFeatures final : public OfFeatures {
 public:
  explicit KeptFeatures(Setup& setup);

  void read(const Batch& batch, Delta& delta) const override;

  /// The generated and the real, in float64. Throws unless each has `least` rows.
  std::array<at::Tensor, 2> rows(const State& state, int64_t least) const;

 private:
  std::array<Slot, 2> sides_;
};

/// KID for each subset, which is drawn as torch-fidelity draws it.
at::Tensor kernel_distances(const KeptFeatures& features, const State& state);

/// Precision and recall (Kynkäänniemi et al., 2019), and density and coverage (Naeem et al., 2020).
at::Tensor manifold_figures(const KeptFeatures& features, const State& state);

}  // namespace devmetrics::builtin
