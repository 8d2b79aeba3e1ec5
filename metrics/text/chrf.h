#pragma once

#include "metrics/text/bleu.h"

namespace devmetrics::builtin {

/// For each order of characters, and then of words: the n-grams of the candidates, those of the
/// references, and the matches. Each candidate is held against the reference that suits it best.
class CorpusChrF final : public CorpusCounts {
 public:
  explicit CorpusChrF(Setup& setup);

 private:
  void add_sample(const Texts::Sample& sample, bool is_raw,
                  std::span<double> counts) const override;
  double score_of(std::span<const double> counts) const override;
  std::string own_settings() const override;

  int64_t char_order_;
  int64_t word_order_;
  double beta_squared_;
  bool keeps_spaces_;
  bool averages_scores_;
};

}  // namespace devmetrics::builtin
