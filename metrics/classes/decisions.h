#pragma once

#include "kernels/common/decisions.h"
#include "metrics/classes/labelled.h"
#include "ops/views.h"

namespace devmetrics::builtin {

using kernels::Counter;

/// For each class or label, or for each multilabel sample; as floats.
struct ClassCounts {
  at::Tensor hits;
  at::Tensor predicted;
  at::Tensor actual;
  at::Tensor total;
};

/// Counts of predicted classes against targets. One read counts for the finest table in a group,
/// and the others follow from that. Multilabel input is always counted for each label.
class Decisions : public Fanned<Labelled> {
 public:
  Decisions(Setup& setup, Counter counter, bool always_multilabel = false);

  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;

  bool read_whole(const Batch& given, std::span<Delta> deltas) const override;

  /// Integers, unless a batch had weights.
  at::Tensor table(const State& state) const;
  at::Tensor float_table(const State& state) const;
  ClassCounts class_counts(const State& state) const;

  /// Of the samples, for a table of one count. A multilabel sample must be right in every label.
  at::Tensor share_right(const State& state) const;

 protected:
  /// Then multilabel samples go through `score_rows`.
  void keep_row_scores(Setup& setup);
  at::Tensor mean_row_score(const State& state) const;

  /// NaN leaves a sample out.
  virtual at::Tensor score_rows(const ClassCounts& counts) const;

 private:
  static constexpr Slot kCounts{kFaults.back().index + 1};

  void check_fits(int64_t classes) const;
  at::DimVector table_shape(int64_t classes) const;

  /// These run on the metric that allows the fewest classes.
  void read_fused(const Batch& batch, const Weights& weights, const ops::LabelShape& shape,
                  std::span<Delta> deltas) const;
  /// For weights, masks and parts on the host. False, having read nothing, if they need tensor ops.
  bool read_shares(const Batch& batch, const ops::LabelShape& shape, std::span<Delta> deltas) const;
  void read_aten(const Batch& batch, const Weights& weights, const ops::LabelShape& shape,
                 std::span<Delta> deltas) const;
  void read_multilabel(const Batch& batch, const Weights& weights, const ops::LabelShape& shape,
                       std::span<Delta> deltas) const;
  void read_multilabel_fused(const Batch& batch, const Weights& weights,
                             const ops::LabelShape& shape, std::span<Delta> deltas) const;

  void read_multilabel_on_device(const Batch& batch, const Weights& weights,
                                 const ops::LabelShape& shape, std::span<Delta> deltas) const;

  /// `rows` has the four counts of each multilabel sample. Their weights may be undefined.
  void add_row_scores(const at::Tensor& rows, const at::Tensor& weights, Delta& delta) const;

  kernels::DecisionProblem problem_of(const ops::Series& predictions, const ops::Series& targets,
                                      const ops::LabelShape& shape,
                                      std::span<const Delta> deltas) const;

  /// Adds the rows that the host's kernel found to this metric's table.
  void add_rows(const kernels::DecisionProblem& problem, std::span<const double> rows,
                bool has_weights, Delta& delta) const;

  Slot table_for(const Weights& weights) const {
    return weights.values.defined() ? weighted_counts_ : kCounts;
  }

  Counter counter_;
  Slot weighted_counts_{};
  std::optional<Slot> row_scores_;  // their total and their count
};

}  // namespace devmetrics::builtin
