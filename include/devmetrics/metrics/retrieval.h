#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::metrics {

namespace detail {

/// The base of metrics of the best k items of each query. Scores and relevance are (queries,
/// items).
class DEVMETRICS_API RetrievalMetric : public NumericMetric {
 protected:
  RetrievalMetric(std::string name, Settings settings, const Placement& placement,
                  std::vector<int64_t> top_k, bool ignore_zero_hits);

  /// Each query's score at each cut-off from 1 on, given the relevance of its best items and of
  /// all.
  virtual at::Tensor score(const at::Tensor& ranked, const at::Tensor& all) const = 0;
  virtual at::Tensor is_relevant(const at::Tensor& relevance) const = 0;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  std::vector<int64_t> top_k_;
  bool ignore_zero_hits_;
  Slot totals_;
};

}  // namespace detail

struct HitRateOptions {
  PerAxis<int64_t> top_k = 1;    ///< One cut-off or several.
  bool ignore_zero_hits = true;  ///< Otherwise a query with no relevant item scores 0.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
  }
};

struct NdcgOptions {
  PerAxis<int64_t> top_k = 10;             ///< One cut-off or several.
  bool ignore_zero_hits = true;            ///< Otherwise a query with no relevant item scores 0.
  double relevance_threshold = 1;          ///< Less than this counts as 0.
  std::string gain_function = "exp_rank";  ///< 2^y - 1; or "linear_rank", y.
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
    : public MetricOf<HitRate, HitRateOptions, detail::RetrievalMetric, at::Tensor> {
 public:
  explicit HitRate(const Options& options = {});

 private:
  at::Tensor score(const at::Tensor& ranked, const at::Tensor& all) const override;
  at::Tensor is_relevant(const at::Tensor& relevance) const override;
};

/// For each k, the mean of Σ gain / log₂(1 + rank) over a query's k highest scores, over that of
/// the best order.
class DEVMETRICS_API NDCG final
    : public MetricOf<NDCG, NdcgOptions, detail::RetrievalMetric, at::Tensor> {
 public:
  explicit NDCG(const Options& options = {});

 private:
  at::Tensor score(const at::Tensor& ranked, const at::Tensor& all) const override;
  at::Tensor is_relevant(const at::Tensor& relevance) const override;
};

}  // namespace devmetrics::metrics
