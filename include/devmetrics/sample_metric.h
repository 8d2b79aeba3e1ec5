#pragma once

#include <limits>

#include "devmetrics/metric.h"

namespace devmetrics {

/// On the host, one entry for each sample.
struct Samples {
  at::Tensor ids;  ///< A sample that was given none has its position in the list.
  at::Tensor scores;
};

namespace detail {
template <class>
class Defined;

/// Stands for the id of a sample that was given none.
inline constexpr int64_t kNoId = std::numeric_limits<int64_t>::min();
}  // namespace detail

/// The base of a metric that scores each sample, and whose value follows from a total and a weight
/// to which each contributes. With the setting `per_sample` it keeps each one's score and id, and
/// samples with the same id count once.
class DEVMETRICS_API SampleMetric : public Metric {
 public:
  /// Waits, and throws, as `compute` does.
  Samples samples(const Ranks& ranks = {}) const;

  /// The `k` worst, worst first; fewer if there are not so many.
  Samples worst(int64_t k, const Ranks& ranks = {}) const;

 protected:
  enum class Better : uint8_t { kHigher, kLower };

  SampleMetric(std::string name, Settings settings, const Placement& placement, Better better);

  /// Room for the batch's records, or an undefined tensor without `per_sample`. A record is a
  /// score, a part of the total and a part of the weight; that weight is 0 for a sample left out.
  at::Tensor new_records(const Batch& batch, State& state) const;

  /// The total over the weight.
  at::Tensor finish(const State& state) const override;

  Slot total_slot() const { return total_; }
  Slot weight_slot() const { return weight_; }

 private:
  template <class>
  friend class detail::Defined;

  struct Kept {
    Slot ids;
    Slot records;
    Slot ids_clash;
  };

  SampleMetric(std::string name, Settings settings, const Placement& placement)
      : SampleMetric(std::move(name), std::move(settings), placement, Better::kHigher) {}

  void settle(State& state) const final;

  Better better_;
  Slot total_;
  Slot weight_;
  std::optional<Kept> kept_;
};

}  // namespace devmetrics
