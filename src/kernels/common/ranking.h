#pragma once

#include "kernels/common/view.h"

// The scores of one query from the ranks of its relevant items, the same on the host and on a
// device. Ranks count from 0.
namespace devmetrics::kernels {

/// A cut-off beyond every item.
inline constexpr int64_t kNoCutOff = INT64_MAX;

enum class Ties : uint8_t {
  kFirst,  ///< The item that comes first ranks higher.
  kLast,
  kAverage,  ///< Tied items share their gains equally.
};

enum class RankingFormula : uint8_t {
  kHit,
  kReciprocalRank,
  kPrecision,
  kRecall,
  kAveragePrecision,
  kNormalisedGain,
};

/// What the sum of a query's precisions is divided by.
enum class PrecisionDivisor : uint8_t { kRelevant, kReachable, kRetrieved };

struct RankingScoring {
  RankingFormula formula;
  PrecisionDivisor divisor;
  bool has_exponential_gain;

  DEVMETRICS_INLINE bool needs_only_first() const {
    return formula <= RankingFormula::kReciprocalRank;
  }
  DEVMETRICS_INLINE bool needs_gains() const { return formula == RankingFormula::kNormalisedGain; }
  DEVMETRICS_INLINE double gain_of(double relevance) const {
    return has_exponential_gain ? __builtin_exp2(relevance) - 1 : relevance;
  }
};

/// Some relevant items that share the ranks from `first` to below `end`. That is more than one rank
/// only where ties are averaged.
struct RankedHits {
  int64_t first;
  int64_t end;
  double count;
  double gain;  ///< Their sum, if the formula needs it.
};

/// One query's score at one cut-off. Hits must come in the order of their ranks.
class CutOffScore {
 public:
  DEVMETRICS_INLINE CutOffScore(const RankingScoring& scoring, int64_t cut_off)
      : scoring_(scoring), cut_off_(cut_off) {}

  DEVMETRICS_INLINE void see(const RankedHits& hits) {
    if (hits.first >= cut_off_) return;
    const auto ranks = static_cast<double>(hits.end - hits.first);
    if (scoring_.formula == RankingFormula::kReciprocalRank && hits_ == 0)
      total_ = 1 / static_cast<double>(hits.end);
    hits_ += hits.count * static_cast<double>(smaller(hits.end, cut_off_) - hits.first) / ranks;
    if (scoring_.formula == RankingFormula::kAveragePrecision)
      total_ += hits_ / static_cast<double>(hits.end);
    if (scoring_.needs_gains()) total_ += hits.gain * discount_of(hits.first, hits.end) / ranks;
  }

  /// In the best possible order, those ranks have this relevance.
  DEVMETRICS_INLINE void see_ideal(int64_t first, int64_t end, double relevance) {
    if (first < cut_off_) ideal_ += scoring_.gain_of(relevance) * discount_of(first, end);
  }

  /// It is NaN if a gain overflowed.
  DEVMETRICS_INLINE double result(int64_t items, int64_t relevant) const {
    if (relevant == 0) return 0;
    switch (scoring_.formula) {
      case RankingFormula::kHit:
        return hits_ > 0 ? 1 : 0;
      case RankingFormula::kReciprocalRank:
        return total_;
      case RankingFormula::kPrecision:
        return hits_ / static_cast<double>(cut_off_ == kNoCutOff ? items : cut_off_);
      case RankingFormula::kRecall:
        return hits_ / static_cast<double>(relevant);
      case RankingFormula::kAveragePrecision:
        if (scoring_.divisor == PrecisionDivisor::kRetrieved) return total_ / larger(hits_, 1.0);
        return total_ / static_cast<double>(scoring_.divisor == PrecisionDivisor::kRelevant
                                                ? relevant
                                                : smaller(relevant, cut_off_));
      default:
        return ideal_ > 0 ? (total_ / ideal_) + (0 * ideal_) : 0;
    }
  }

 private:
  DEVMETRICS_INLINE double discount_of(int64_t first, int64_t end) const {
    double discount = 0;
    for (int64_t rank = first; rank < smaller(end, cut_off_); ++rank)
      discount += 1 / __builtin_log2(static_cast<double>(rank + 2));
    return discount;
  }

  RankingScoring scoring_;
  int64_t cut_off_;
  double hits_ = 0;
  double total_ = 0;
  double ideal_ = 0;
};

/// One metric's batch on a device. The views are (query, ..., item), and the mask may have no data.
struct RankingProblem {
  static constexpr int kMostCutOffs = 32;
  /// The kernel passes over a query once for each hit, so beyond this depth a sort is the safer
  /// way.
  static constexpr int64_t kMostHits = 1024;

  /// The columns of a tile's row of sums. The first four count queries.
  enum Column : uint8_t { kCounted, kBad, kSlightRelevance, kTellingTie, kTotals };

  View scores;
  View relevance;
  View mask;
  int64_t queries;
  int64_t items;
  double least_relevant;
  Ties ties;
  RankingScoring scoring;
  bool ignores_zero_hits;
  int64_t depth;  ///< The largest cut-off.
  int cut_off_count;
  int64_t cut_offs[kMostCutOffs];
};

}  // namespace devmetrics::kernels
