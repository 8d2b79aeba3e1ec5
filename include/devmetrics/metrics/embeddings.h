// `make generate` writes this file from metrics/embeddings/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct BertScoreOptions {
  /// Whether each text starts and ends with a token such as [CLS] or [SEP], which others may match
  /// but which is not scored.
  bool special_tokens = true;
  /// For a model that is named, the layer whose output is used. Unset, the one that BERTScore's
  /// authors chose.
  std::optional<int64_t> layer{};
  /// Whether each sample's score is kept, for samples() and worst().
  bool per_sample = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("special_tokens", self.special_tokens);
    visit("layer", self.layer);
    visit("per_sample", self.per_sample);
  }
};

/// The mean cosine between each token's embedding and its best match in the other text, as
/// "precision", "recall" and "f1". It takes embeddings, or with a model strings.
class DEVMETRICS_API BERTScore final
    : public MetricOf<BERTScore, BertScoreOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit BERTScore(const Options& options = {});

  /// Each sample's id and its three scores. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

}  // namespace devmetrics::metrics
