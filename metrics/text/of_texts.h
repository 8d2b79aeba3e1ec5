#pragma once

#include "devmetrics/texts.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The base of statistics of Texts. It also takes integer tokens in tensors: (B, T), with
/// references (B, T') or (B, R, T'), where a negative token is padding. A group fetches those once.
class OfTexts : public Fanned<> {
 public:
  explicit OfTexts(Setup& setup);

  void check(const Batch& batch) const final;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const final;

 protected:
  /// Throws unless they are tokens, with a reference or more for each candidate.
  void require_tokens(const Texts& texts) const;

 private:
  virtual void add(const Texts& texts, Delta& delta) const = 0;
};

/// Edit distances, and the lengths of the references.
class Edits final : public OfTexts {
 public:
  enum class Of : uint8_t { kCharacters, kWords };

  Edits(Setup& setup, Of units);

  at::Tensor rate(const State& state) const;

 private:
  void add(const Texts& texts, Delta& delta) const override;

  bool of_words_;
  Slot edits_;
  Slot length_;
};

/// The total of the sentences' BLEU scores, or else the corpus's counts of n-grams.
class BleuCounts final : public OfTexts {
 public:
  explicit BleuCounts(Setup& setup);

  at::Tensor bleu(const State& state) const;

 private:
  void add(const Texts& texts, Delta& delta) const override;
  double bleu_of(std::span<const double> counts) const;

  int64_t ngram_;
  std::string smooth_;
  bool is_macro_;
  Slot totals_{};
};

/// The totals of each sample's precision, recall and F-score, for some variants of ROUGE.
class RougeScores final : public OfTexts {
 public:
  explicit RougeScores(Setup& setup);

  at::Tensor means(const State& state) const {
    return state.sum(totals_).div(state[State::kSamples]);
  }

 private:
  void add(const Texts& texts, Delta& delta) const override;

  std::vector<int64_t> orders_;  // rising, and 0 for L
  bool takes_best_;
  double alpha_;
  Slot totals_{};
};

}  // namespace devmetrics::builtin
