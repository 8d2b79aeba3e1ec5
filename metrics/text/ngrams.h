#pragma once

#include <c10/util/SmallVector.h>

#include <span>

#include "devmetrics/texts.h"

namespace devmetrics::ops {

inline constexpr int64_t kLongestNgram = 1000;

/// The n-grams of a candidate and its references, for n = 1 at first. They must outlive it.
class Ngrams {
 public:
  explicit Ngrams(const Texts::Sample& sample);

  /// Goes on to longer ones.
  void lengthen_to(int64_t order);

  int64_t in_candidate() const { return count_in(0); }
  int64_t in_reference(size_t index) const { return count_in(index + 1); }

  /// The candidate's n-grams, each counted at most as often as one of `count` references from
  /// `first` has it.
  int64_t matches(size_t first, size_t count) const;

 private:
  struct Text {
    std::u32string_view symbols;
    size_t offset;  // of its n-grams
  };

  int64_t count_in(size_t text) const {
    return std::max<int64_t>(std::ssize(texts_[text].symbols) + 1 - order_, 0);
  }
  std::span<const char32_t> grams_of(size_t text) const {
    return {grams_.data() + texts_[text].offset, static_cast<size_t>(count_in(text))};
  }

  c10::SmallVector<Text, 4> texts_;        // the candidate first
  c10::SmallVector<char32_t, 512> grams_;  // numbered from 1, and 0 if the candidate lacks it
  size_t distinct_ = 0;
  int64_t order_ = 0;
};

}  // namespace devmetrics::ops
