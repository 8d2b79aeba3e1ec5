// `make generate` writes this file from metrics/retrieval/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct HitRateOptions {
  /// One cut-off or several. With none, every item counts.
  PerAxis<int64_t> top_k = 1;
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Less than this counts as 0.
  double relevance_threshold = 0;
  /// Which of the items with equal scores ranks higher. Unset, the first, with a warning if it
  /// matters. It is one of "first", "last".
  std::optional<std::string> ties{};
  /// Gives the options that are not set the values of that tool. It is one of "trec_eval".
  std::optional<std::string> convention{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("ties", self.ties);
    visit("convention", self.convention);
  }
};

struct NdcgOptions {
  /// One cut-off or several. With none, every item counts.
  PerAxis<int64_t> top_k = 10;
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  /// Less than this counts as 0.
  double relevance_threshold = 1;
  /// The gain is 2^y - 1, or y. It is one of "exp_rank", "linear_rank".
  std::string gain_function = "exp_rank";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Which of the items with equal scores ranks higher. Unset, the first, with a warning if it
  /// matters. It is one of "first", "last", "average".
  std::optional<std::string> ties{};
  /// Gives the options that are not set the values of that tool. It is one of "trec_eval",
  /// "sklearn".
  std::optional<std::string> convention{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("gain_function", self.gain_function);
    visit("ties", self.ties);
    visit("convention", self.convention);
  }
};

struct MrrOptions {
  /// One cut-off or several. With none, every item counts.
  std::optional<PerAxis<int64_t>> top_k{};
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  /// Less than this counts as 0.
  double relevance_threshold = 0;
  /// Which of the items with equal scores ranks higher. Unset, the first, with a warning if it
  /// matters. It is one of "first", "last".
  std::optional<std::string> ties{};
  /// Gives the options that are not set the values of that tool. It is one of "trec_eval".
  std::optional<std::string> convention{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("ties", self.ties);
    visit("convention", self.convention);
  }
};

struct RetrievalMapOptions {
  /// One cut-off or several. With none, every item counts.
  std::optional<PerAxis<int64_t>> top_k{};
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  /// Less than this counts as 0.
  double relevance_threshold = 0;
  /// All the relevant items, at most k of them, or those among the best k. It is one of "relevant",
  /// "reachable", "retrieved".
  std::string divide_by = "relevant";
  /// Which of the items with equal scores ranks higher. Unset, the first, with a warning if it
  /// matters. It is one of "first", "last".
  std::optional<std::string> ties{};
  /// Gives the options that are not set the values of that tool. It is one of "trec_eval".
  std::optional<std::string> convention{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("divide_by", self.divide_by);
    visit("ties", self.ties);
    visit("convention", self.convention);
  }
};

struct RetrievalOptions {
  /// One cut-off or several. With none, every item counts.
  PerAxis<int64_t> top_k = 10;
  /// Otherwise a query with no relevant item scores 0.
  bool ignore_zero_hits = true;
  /// Less than this counts as 0.
  double relevance_threshold = 0;
  /// Which of the items with equal scores ranks higher. Unset, the first, with a warning if it
  /// matters. It is one of "first", "last", "average".
  std::optional<std::string> ties{};
  /// Gives the options that are not set the values of that tool. It is one of "trec_eval".
  std::optional<std::string> convention{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("top_k", self.top_k);
    visit("ignore_zero_hits", self.ignore_zero_hits);
    visit("relevance_threshold", self.relevance_threshold);
    visit("ties", self.ties);
    visit("convention", self.convention);
  }
};

/// For each k, the share of queries that have a relevant item among their k highest scores.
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

/// For each k, the mean of 1 / the rank of a query's first relevant item, or of 0 if that is beyond
/// k.
class DEVMETRICS_API MRR final
    : public MetricOf<MRR, MrrOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit MRR(const Options& options = {});
};

/// For each k, the mean over queries of the average precision at their relevant items.
class DEVMETRICS_API RetrievalMAP final
    : public MetricOf<RetrievalMAP, RetrievalMapOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit RetrievalMAP(const Options& options = {});
};

/// For each k, the mean over queries of the relevant items among the k highest scores, over k.
class DEVMETRICS_API RetrievalPrecision final
    : public MetricOf<RetrievalPrecision, RetrievalOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit RetrievalPrecision(const Options& options = {});
};

/// For each k, the mean over queries of the share of relevant items that are among the k highest
/// scores.
class DEVMETRICS_API RetrievalRecall final
    : public MetricOf<RetrievalRecall, RetrievalOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit RetrievalRecall(const Options& options = {});
};

}  // namespace devmetrics::metrics
