// `make generate` writes this file from metrics/retrieval/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct HitRateOptions {
  /// One cut-off or several.
  PerAxis<int64_t> top_k = 1;
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
  }
};

struct NdcgOptions {
  /// One cut-off or several.
  PerAxis<int64_t> top_k = 10;
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  /// Less than this counts as 0.
  double relevance_threshold = 1;
  /// The gain is 2^y - 1, or y. It is one of "exp_rank", "linear_rank".
  std::string gain_function = "exp_rank";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("gain_function", self.gain_function);
  }
};

/// For each k, the share of queries that have an item with y > 0 among their k highest scores.
class DEVMETRICS_API HitRate final
    : public MetricOf<HitRate, HitRateOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit HitRate(const Options& options = {});
};

/// For each k, the mean of Σ gain / log₂(1 + rank) over a query's k highest scores, over that of
/// the best order.
class DEVMETRICS_API NDCG final
    : public MetricOf<NDCG, NdcgOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit NDCG(const Options& options = {});
};

}  // namespace devmetrics::metrics
