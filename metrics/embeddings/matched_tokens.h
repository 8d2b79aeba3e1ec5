#pragma once

#include "devmetrics/texts.h"
#include "metrics/common/cases.h"
#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// BERTScore's precision, recall and F1, for which each token is matched to the most similar one of
/// the other text. It takes embeddings (B, T, D) that are padded with zeros; or if it has a model,
/// strings.
class MatchedTokens final : public Numeric {
 public:
  explicit MatchedTokens(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  const Cases& cases() const { return cases_; }

 private:
  /// (B, 3), with NaN for a sample that has bad values.
  at::Tensor scores_of(const at::Tensor& y_pred, const at::Tensor& y) const;
  at::Tensor scores_of(const Texts& texts) const;
  at::Tensor embedded(const std::vector<std::u32string_view>& texts) const;

  decltype(detail::Parts::embedder) embedder_;
  bool has_special_tokens_;
  Cases cases_;
};

}  // namespace devmetrics::builtin
