#pragma once

#include "metrics/classes/ratios.h"
#include "metrics/common/cases.h"

namespace devmetrics::builtin {

/// A Ratio of each sample's own counts, such as the Dice score of each scan.
class CaseRatios final : public Labelled {
 public:
  CaseRatios(Setup& setup, const Ratio::Kind& kind);

  at::DimVector units(const Batch& batch) const override { return {detail::samples_in(batch)}; }
  void read(const Batch& given, Delta& delta) const override;

  const Cases& cases() const { return cases_; }

 private:
  // Each gives (B, 3, classes): hits, predictions and targets. `kept` may be undefined.
  at::Tensor count_by_kernel(const Batch& batch, const at::Tensor& kept,
                             const ops::LabelShape& shape) const;
  at::Tensor count_by_ops(const Batch& batch, const at::Tensor& kept, const ops::LabelShape& shape,
                          Delta& delta) const;

  Ratio ratio_;
  Cases cases_;
};

}  // namespace devmetrics::builtin
