#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Comparisons of sequences of symbols, which are code points or numbered tokens.
namespace devmetrics::ops {

/// Levenshtein's, by Myers's bit vectors: 64 cells of the table at a step.
int64_t edit_distance(std::u32string_view a, std::u32string_view b);

/// The length of the longest common subsequence, likewise.
int64_t common_subsequence(std::u32string_view a, std::u32string_view b);

/// Both texts split at Unicode white space, with a symbol for each distinct word.
std::pair<std::u32string, std::u32string> words_of(std::u32string_view a, std::u32string_view b);

inline constexpr int64_t kLongestNgram = 1000;

/// The n-grams of a candidate and its references, for n = 1 at first.
class Ngrams {
 public:
  Ngrams(std::u32string_view candidate, std::span<const std::u32string> references);

  /// Goes on to longer ones.
  void lengthen_to(int64_t order);

  int64_t in_candidate() const { return std::ssize(grams_[0]); }
  int64_t in_reference(size_t index) const { return std::ssize(grams_[index + 1]); }

  /// The candidate's n-grams, each counted at most as often as one of `count` references from
  /// `first` has it.
  int64_t matches(size_t first, size_t count) const;

 private:
  std::vector<std::u32string_view> texts_;  // the candidate first
  std::vector<std::u32string> grams_;       // numbered from 1, and 0 if the candidate lacks it
  size_t distinct_ = 0;
  int64_t order_ = 0;
};

}  // namespace devmetrics::ops
