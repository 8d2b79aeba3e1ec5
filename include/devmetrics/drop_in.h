#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "devmetrics/export.h"

// The kernels and statistics as `devmetrics.torchmetrics` needs them: by torchmetrics' conventions,
// and for its layout of states. An empty or false result means that the input was not fit to read,
// and that nothing was changed. Nothing here is for programs: it may change in any release.
namespace devmetrics::detail::drop_in {

/// Dense, real, and with at least one value.
DEVMETRICS_API bool is_readable(const at::Tensor& tensor);

/// Readable, and in the host's memory.
DEVMETRICS_API bool is_on_host(const at::Tensor& tensor);

/// Of a tensor on the host: the sum, which is NaN if a value is; the least; and the greatest.
DEVMETRICS_API std::array<double, 3> summary_of(const at::Tensor& values);

/// Whether a floating-point value on the host is outside [0, 1]. That is how torchmetrics guesses.
DEVMETRICS_API bool looks_like_logits(const at::Tensor& scores);

// Classes

enum class Task : uint8_t { kBinary, kMulticlass, kMultilabel };

struct Classes {
  Task task;
  int64_t count;  ///< 1 for a binary task, and 0 if it is not known.
  std::optional<int64_t> ignored;
};

struct Counting : Classes {
  double threshold;
  int64_t top_k;
  bool guesses_from_kept;  ///< Whether the guess at logits leaves out ignored targets.
};

/// One metric's counts, on the host. It has either a matrix, or outcomes, or exact matches.
struct CountStates {
  int64_t* matrix = nullptr;
  std::array<int64_t*, 4> outcomes{};  ///< tp, fp, tn and fn.
  bool is_pooled = false;              ///< Whether the outcomes are summed over the classes.
  std::array<int64_t*, 2> matches{};   ///< The samples that are right throughout, and all samples.
};

/// Whether the dtypes and the shapes suit the task.
DEVMETRICS_API bool fits(const Classes& classes, const at::Tensor& preds, const at::Tensor& target);

/// What scores of that dtype are compared with.
DEVMETRICS_API double threshold_for(double threshold, at::ScalarType dtype, bool of_logits);

DEVMETRICS_API bool add_counts(const Counting& counting, const at::Tensor& preds,
                               const at::Tensor& target, std::span<const CountStates> states);

/// tp, fp, tn and fn of each sample and class, on the host.
DEVMETRICS_API at::Tensor outcomes_of_samples(const Counting& counting, const at::Tensor& preds,
                                              const at::Tensor& target);

/// For a multiclass task on any device, with no wait: a confusion matrix, or rows of hits,
/// predictions and targets; and a count that is 0 unless the input was at fault.
DEVMETRICS_API std::array<at::Tensor, 2> class_table(const Classes& classes,
                                                     const at::Tensor& preds,
                                                     const at::Tensor& target, bool as_matrix);

/// The class with the highest score, in the target's shape, as float64. It is NaN if a score is.
DEVMETRICS_API at::Tensor best_classes(const at::Tensor& scores, const at::Tensor& target);

/// A score that is a ratio of two weighted sums of tp, fp, tn and fn.
struct Ratio {
  enum class Average : uint8_t { kPooled, kNone, kMacro, kWeighted };
  using Weights = std::array<double, 4>;

  Weights numerator;
  Weights denominator;
  std::optional<Weights> presence;  ///< A macro average leaves out a class for which this sum is 0.
  Average average;
  double zero_division;
  bool is_complement;  ///< Then the score is 1 minus the ratio.
  int64_t skipped;     ///< A class that no average counts, or -1.
};

/// `counts` are the four outcomes or one matrix, on the host. These three give float32.
DEVMETRICS_API at::Tensor ratio_of(const Ratio& ratio, std::span<const at::Tensor> counts);
DEVMETRICS_API at::Tensor matthews_of(const at::Tensor& matrix);
/// A disagreement weighs the distance between its classes to that power.
DEVMETRICS_API at::Tensor kappa_of(const at::Tensor& matrix, int power);

// Curves, on the host

/// Scores as (rows, classes) probabilities, and targets as (rows) or (rows, classes). A binary task
/// gives vectors. The rows of ignored targets are gone, unless the task is multilabel.
DEVMETRICS_API std::optional<std::array<at::Tensor, 2>> scored_rows(const Classes& classes,
                                                                    const at::Tensor& preds,
                                                                    const at::Tensor& target,
                                                                    bool checks_targets);

/// Adds such rows to each (thresholds, classes, 2, 2) table.
DEVMETRICS_API bool add_thresholded(const Classes& classes, const at::Tensor& scores,
                                    const at::Tensor& target, const at::Tensor& thresholds,
                                    std::span<int64_t* const> tables);

/// A (classes, 4) float64 table of each class's positives, negatives, score and threshold. `score`
/// is "auroc", "average_precision", "eer", or the like of "recall_at_precision".
DEVMETRICS_API at::Tensor curve_scores(const Classes& classes, const at::Tensor& scores,
                                       const at::Tensor& target, const std::string& score,
                                       double parameter);

/// For each class, its ROC or its precision-recall curve with the thresholds.
DEVMETRICS_API std::vector<std::array<at::Tensor, 3>> curve_points(const Classes& classes,
                                                                   const at::Tensor& scores,
                                                                   const at::Tensor& target,
                                                                   bool is_roc);

// Numbers

/// Of the pairs of one series. For a formula of moments: the count, the means of its variable a and
/// of the target b, and the sums of the products aa, ab and bb about those. Otherwise: the count,
/// and the sum of the terms.
template <class Number>
using PairTotals = std::array<Number, 6>;

struct PairFormulas {
  DEVMETRICS_API PairFormulas(const std::vector<std::string>& names, double parameter);

  std::vector<int> formulas;
  double parameter;
};

/// By series, and then by formula. Several series are dimension 1. It is empty unless all are
/// finite.
DEVMETRICS_API std::vector<PairTotals<double>> pair_totals_on_host(const PairFormulas& formulas,
                                                                   const at::Tensor& x,
                                                                   const at::Tensor& y,
                                                                   int64_t series);

/// By formula, with a value for each series, on any device and with no wait.
DEVMETRICS_API std::vector<PairTotals<at::Tensor>> pair_totals(const PairFormulas& formulas,
                                                               const at::Tensor& x,
                                                               const at::Tensor& y, int64_t series);

/// Of each pair of float32 rows on the host, in float64.
DEVMETRICS_API at::Tensor cosines_of(const at::Tensor& x, const at::Tensor& y);

/// Of (B, V, T) logits: the total loss, the tokens, and two counts of faults. It never waits.
DEVMETRICS_API at::Tensor token_losses(const at::Tensor& logits, const at::Tensor& target,
                                       std::optional<int64_t> ignored);

// These take float64 on the host, with no NaN.
DEVMETRICS_API at::Tensor ranks_of(const at::Tensor& values);
DEVMETRICS_API double kendall_tau(const at::Tensor& x, const at::Tensor& y, bool variant_c);
DEVMETRICS_API double frechet_distance(const at::Tensor& moments, const at::Tensor& other);

/// KID for each subset of the two sides. `subsets` is (subsets, 2, size).
DEVMETRICS_API at::Tensor kernel_distances(const std::array<at::Tensor, 2>& rows,
                                           const at::Tensor& subsets, int64_t degree, double gamma,
                                           double coef);

/// LPIPS's share of one layer, for each image.
DEVMETRICS_API at::Tensor feature_distances(const at::Tensor& one, const at::Tensor& other,
                                            const at::Tensor& weights);

// Retrieval and text, on the host

/// A float64 row for each run of equal `indexes`: its items, its relevant items, and its score.
/// That is "ndcg", "average_precision" or "reciprocal_rank"; or the relevant items among the best
/// `top_k` ("found"), among those with a positive score ("positive_found"), or among as many as are
/// relevant ("relevant_found"); or a 0 or a 1 for each rank ("hits"). Scores are finite float32.
DEVMETRICS_API at::Tensor query_scores(const at::Tensor& indexes, const at::Tensor& preds,
                                       const at::Tensor& target, const std::string& score,
                                       std::optional<int64_t> top_k);

/// (pairs, measures, 3) in float64: what each measure finds, and of how many units the candidate
/// and the reference are. A measure is "edits", "L", "Lsum" or an order of n-grams; orders rise.
DEVMETRICS_API at::Tensor text_overlaps(const std::vector<std::u32string>& candidates,
                                        const std::vector<std::u32string>& references,
                                        const std::vector<std::string>& measures, bool of_words);

}  // namespace devmetrics::detail::drop_in
