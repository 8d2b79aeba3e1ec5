#pragma once

#include <limits>

#include "devmetrics/metric.h"

namespace devmetrics {

/// On the host, one entry for each sample.
struct Samples {
  at::Tensor ids;  ///< A sample that was given no id gets its position in the list.
  at::Tensor scores;
};

namespace detail {
template <class>
class Defined;

/// Stands for the id of a sample that was given none.
inline constexpr int64_t kNoId = std::numeric_limits<int64_t>::min();
}  // namespace detail

/// The base of a metric that scores each sample. Each sample adds to a total and to a weight, from
/// which the value is computed. With the option `per_sample`, the metric also keeps each sample's
/// score and id, and samples with the same id count once.
class DEVMETRICS_API SampleMetric : public Metric {
 public:
  /// Each sample's id and score. It waits and throws as `compute` does.
  Samples samples(const Ranks& ranks = {}) const;

  /// The `k` worst samples, worst first, or all samples if there are fewer.
  Samples worst(int64_t k, const Ranks& ranks = {}) const;

 protected:
  enum class Better : uint8_t { kHigher, kLower };

  SampleMetric(std::string name, Settings settings, const Placement& placement, Better better);

  /// Returns a tensor to fill with one record for each sample, or an undefined tensor without
  /// `per_sample`. A record is the sample's score, what it adds to the total, and what it adds to
  /// the weight, which is 0 if the sample is left out.
  at::Tensor new_records(const Batch& batch, State& state) const;

  /// The total divided by the weight.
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
