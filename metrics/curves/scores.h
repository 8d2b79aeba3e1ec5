#pragma once

#include "metrics/classes/labelled.h"
#include "metrics/curves/curve.h"

namespace devmetrics::builtin {

/// The order of the scores: each score and label, or else counts in bins. It finishes on the host.
class Scores final : public Labelled {
 public:
  explicit Scores(Setup& setup);

  void read(const Batch& given, Delta& delta) const override;
  bool read_whole(const Batch& given, std::span<Delta> deltas) const override;

  /// Gives each curve a score, NaN where that is undefined, and averages those as the option of
  /// this name says.
  at::Tensor averaged(const State& state, const char* option,
                      const std::function<double(const ops::Curve&)>& score) const;

  /// The threshold that `choose` picks for each curve, in the units of the scores, or with `logits`
  /// as a probability.
  at::Tensor thresholds(const State& state,
                        const std::function<double(const ops::Curve&)>& choose) const;

  /// Three rows, with a column for each threshold from infinity down. `coordinates` gives the first
  /// two. Throws unless the task is binary and both classes were seen.
  at::Tensor points(const State& state, std::array<double, 2> at_infinity,
                    std::array<double, 2> (*coordinates)(const ops::Curve&,
                                                         const ops::CurvePoint&)) const;

 private:
  /// Scores as (N, curves) float64, in the order of those that were given.
  struct Kept {
    at::Tensor scores;
    at::Tensor labels;
    at::Tensor given;      ///< If the scores are only places in an order, the score at each place.
    at::Tensor weights{};  ///< In the shape of the labels, if any batch had some.
  };

  at::Tensor comparable_scores(const at::Tensor& rows, const at::Tensor& labels, bool is_multiclass,
                               bool has_ignored) const;
  Kept kept(const State& state) const;

  /// Two rows: the score and the positives of each curve, or of the one that pools them.
  at::Tensor each_score(const State& state, const Kept& all, bool is_pooled,
                        const std::function<double(const ops::Curve&)>& score) const;

  /// Changes finite thresholds from the scale that is kept to the one that users know.
  void restore_scale(const State& state, const Kept& all, const at::Tensor& thresholds) const;
  void warn_of_logits(const Kept& all) const;

  /// Of one class or label, or of them all pooled.
  ops::Curve curve(const State& state, const Kept& all, std::optional<int64_t> column) const;

  /// 1, 0 or -1 for ignored, for each of some columns from each row's labels.
  at::Tensor against_the_rest(const at::Tensor& rows, int64_t first, int64_t count,
                              bool is_multiclass) const;
  [[noreturn]] void throw_one_class() const;

  std::optional<int64_t> bins_;
  std::vector<double> range_;
  bool takes_logits_;
  Slot counts_{};
  Slot scores_{};
  Slot labels_{};
  Slot wide_scores_{};  // int64 scores with their remainders, and the labels of those
  Slot wide_labels_{};
  // For batches that had weights. Their scores have remainders too.
  Slot weighted_counts_{};
  Slot weighted_scores_{};
  Slot weighted_labels_{};
  Slot weights_{};
};

}  // namespace devmetrics::builtin
