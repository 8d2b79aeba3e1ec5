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

struct PolynomialKernel {
  int64_t degree;
  double gamma;
  double coef;
};

/// KID for `count` subsets of about `size` rows. `draw(among)` gives the indices of the next
/// subset, for each side in turn. Products are in the rows' dtype, and sums in float64.
at::Tensor kernel_distances(const std::array<at::Tensor, 2>& rows, const PolynomialKernel& options,
                            int64_t count, int64_t size,
                            c10::function_ref<at::Tensor(int64_t)> draw);

/// KID for each subset, which is drawn as torch-fidelity draws it.
at::Tensor kernel_distances(const KeptFeatures& features, const State& state);

/// Precision and recall (Kynkäänniemi et al., 2019), and density and coverage (Naeem et al., 2020).
at::Tensor manifold_figures(const KeptFeatures& features, const State& state);

}  // namespace devmetrics::builtin
