#pragma once

#include <unordered_map>

#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The counts of panoptic quality (Kirillov et al., 2019). Inputs are (B, ..., 2): each pixel's
/// category and instance.
class MatchedSegments final : public Statistic {
 public:
  explicit MatchedSegments(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& given, Delta& delta) const override;

  /// PQ, SQ and RQ of each category that has had a segment.
  Samples per_class(const State& state) const;

 private:
  enum Column : uint8_t { kSummedIou, kMatches, kFalse, kMissed, kColumns };
  static constexpr int64_t kVoid = -1;

  /// The category's index or kVoid, and the instance, which is 0 unless it is a thing.
  using Segment = std::pair<int64_t, int64_t>;

  Segment segment_of(const int64_t* pixel, bool is_predicted) const;

  /// Adds one sample to a row of kColumns for each category.
  void match(const int64_t* y_pred, const int64_t* y, int64_t pixels, double* rows) const;

  std::vector<int64_t> categories_;  // the things come first
  int64_t things_;
  std::unordered_map<int64_t, int64_t> indices_;
  bool allows_unknown_;
  Slot counts_;
};

}  // namespace devmetrics::builtin
