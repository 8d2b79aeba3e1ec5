#pragma once

#include "metrics/text/of_texts.h"
#include "metrics/text/tokenizers.h"

namespace devmetrics::builtin {

/// Of tokens: the total of the sentences' BLEU scores, or else the corpus's counts of n-grams.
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

/// The base of the scores that sacreBLEU defines. They come from a corpus's counts of n-grams, and
/// have a signature.
class CorpusCounts : public OfTexts {
 public:
  at::Tensor score(const State& state) const;
  Samples signature(const State& state) const;

 protected:
  using OfTexts::OfTexts;

  void declare_counts(Setup& setup, int64_t width);
  void add(const Texts& texts, Delta& delta) const override;

  /// In lower case, if that is wanted.
  std::u32string cased(std::u32string_view text) const;

  virtual void add_sample(const Texts::Sample& sample, bool is_raw,
                          std::span<double> counts) const = 0;
  virtual double score_of(std::span<const double> counts) const = 0;
  virtual std::string own_settings() const = 0;

  Slot counts_{};

 private:
  bool lowercases_ = is_on("lowercase");
  int64_t width_ = 0;
  Slot references_{};
  Slot squared_references_{};  // to tell whether every candidate had equally many
};

class CorpusBleu final : public CorpusCounts {
 public:
  explicit CorpusBleu(Setup& setup);

 private:
  void add_sample(const Texts::Sample& sample, bool is_raw,
                  std::span<double> counts) const override;
  double score_of(std::span<const double> counts) const override;
  std::string own_settings() const override;

  ops::Tokenizer tokenizer_;
  std::string smooth_;
  double smooth_value_;
};

}  // namespace devmetrics::builtin
