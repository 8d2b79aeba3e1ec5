#pragma once

#include "metrics/text/of_texts.h"

namespace devmetrics::builtin {

/// The totals of the samples' precision, recall and F-score, for each variant of ROUGE.
class RougeScores final : public OfTexts {
 public:
  explicit RougeScores(Setup& setup);

  at::Tensor means(const State& state) const {
    return state.sum(totals_).div(state[State::kSamples]);
  }

 private:
  /// A variant is the length of its n-grams, or one of these.
  static constexpr int64_t kSubsequence = INT64_MAX - 1;
  static constexpr int64_t kSummary = INT64_MAX;

  enum class References : uint8_t { kPooled, kBestRecall, kBestScore, kMeanScore };

  struct Overlap;

  void add(const Texts& texts, Delta& delta) const override;

  /// `lines` is the same sample as text, and is needed only for kSummary.
  void add_sample(const Texts::Sample& words, const Texts::Sample& lines,
                  std::span<double> totals) const;
  void add_overlaps(std::span<const Overlap> overlaps, std::span<double> totals) const;

  std::vector<int64_t> variants_;
  References references_;
  double alpha_;
  bool takes_strings_;
  Slot totals_{};
};

}  // namespace devmetrics::builtin
