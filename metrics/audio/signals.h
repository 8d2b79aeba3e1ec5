#pragma once

#include "metrics/common/cases.h"
#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// Ratios of signal to noise in decibels, for signals (B, ..., time). A sample's score is the mean
/// of its signals'.
class Signals final : public Numeric {
 public:
  Signals(Setup& setup, bool is_scale_invariant);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;
  bool read_whole(const Batch& batch, std::span<Delta> deltas) const override;

  const Cases& cases() const { return cases_; }

 private:
  /// Sums over time of the products of the target y and the error e.
  struct Energies {
    at::Tensor ee, ey, yy;
  };

  /// `kept` is undefined, or has the signals' shape.
  Energies energies(const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& kept) const;
  at::Tensor decibels(const Energies& sums) const;

  bool is_scale_invariant_;
  bool permutes_;
  Cases cases_;
};

}  // namespace devmetrics::builtin
