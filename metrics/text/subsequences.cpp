#include "metrics/text/subsequences.h"

#include <array>
#include <cmath>
#include <vector>

#include "devmetrics/interrupt.h"
#include "metrics/text/equalities.h"

#include "metrics/text/tokenizers.h"

namespace devmetrics::ops {
namespace {

/// For each column, whether the last row that was worked out is longer there than to its left.
using Gains = std::vector<uint8_t>;

/// The rows of a column at which the length does not rise.
using Flats = std::array<uint64_t, Equalities::kWords>;

/// Works out the strip of rows from `row`, and calls `see(column, flats)` for each column.
template <class See>
void lengthen_strip(Equalities& equalities, size_t row, Gains& gains, See see) {
  if (row > 0) detail::allow_interrupt();
  with_words_for(equalities.take(row), [&]<size_t kWords>() {
    Flats flats;
    flats.fill(~uint64_t{0});
    const auto equal_in = equalities.of_columns();
    size_t column = 0;
    for (uint8_t& gain : gains) {
      const uint64_t* const equal = equal_in(column);
      uint64_t carry = gain;
      for (size_t word = 0; word < kWords; ++word) {
        const uint64_t partial = flats[word] + (flats[word] & equal[word]);
        const uint64_t sum = partial + carry;
        carry = partial < flats[word] || sum < partial ? 1 : 0;
        flats[word] = sum | (flats[word] & ~equal[word]);
      }
      gain = static_cast<uint8_t>(carry);
      see(column++, flats);
    }
  });
}

void pass_over(size_t /*column*/, const Flats& /*flats*/) {}

/// Marks the reference's words in the one longest subsequence that rouge-score traces back.
class SubsequenceTracer {
 public:
  SubsequenceTracer(std::u32string_view candidate, std::u32string_view reference,
                    std::vector<bool>& marks)
      : candidate_(candidate),
        reference_(reference),
        equalities_(reference, candidate),
        marks_(marks) {
    Gains gains(candidate.size());
    trace(0, (reference.size() + Equalities::kRows - 1) / Equalities::kRows, gains);
  }

 private:
  /// Goes back through some strips. `gains` is of the row above them, as far as the column that the
  /// trace has reached, and is cut short as that moves left. Halving keeps the memory small.
  void trace(size_t first, size_t end, Gains& gains) {
    if (first == end || gains.empty()) return;
    if (end - first == 1) return trace_strip(first * Equalities::kRows, gains);
    const size_t middle = (first + end) / 2;
    Gains below = gains;
    for (size_t strip = first; strip < middle; ++strip)
      lengthen_strip(equalities_, strip * Equalities::kRows, below, pass_over);
    trace(middle, end, below);
    gains.resize(below.size());
    trace(first, middle, gains);
  }

  void trace_strip(size_t top, Gains& gains) {
    std::vector<Flats> table(gains.size());
    lengthen_strip(equalities_, top, gains,
                   [&](size_t column, const Flats& flats) { table[column] = flats; });
    size_t column = gains.size();
    for (size_t row = std::min(Equalities::kRows, reference_.size() - top);
         row > 0 && column > 0;) {
      const bool is_hit = reference_[top + row - 1] == candidate_[column - 1];
      const bool is_flat =
          ((table[column - 1][(row - 1) / kWordBits] >> ((row - 1) % kWordBits)) & 1) != 0;
      if (is_hit) marks_[top + row - 1] = true;
      if (is_hit || is_flat) --row;
      if (is_hit || !is_flat) --column;
    }
    gains.resize(column);
  }

  std::u32string_view candidate_;
  std::u32string_view reference_;
  Equalities equalities_;
  std::vector<bool>& marks_;
};

std::vector<std::u32string> sentences_of(std::u32string_view text, Vocabulary& vocabulary) {
  std::vector<std::u32string> sentences;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (end > start) sentences.push_back(vocabulary.words_of(text.substr(start, end - start)));
  }
  return sentences;
}

}  // namespace

int64_t common_subsequence(std::u32string_view a, std::u32string_view b) {
  const int64_t common = drop_common_ends(a, b);
  Equalities equalities(a, b);
  Gains gains(b.size());
  for (size_t row = 0; row < a.size(); row += Equalities::kRows)
    lengthen_strip(equalities, row, gains, pass_over);
  return common + std::ranges::count(gains, 1);
}

int64_t summary_matches(std::span<const std::u32string> candidate,
                        std::span<const std::u32string> reference) {
  std::vector<int64_t> unused;
  for (const std::u32string& sentence : candidate) {
    for (const char32_t word : sentence) {
      if (word >= unused.size()) unused.resize(2 * (size_t{word} + 1));
      ++unused[word];
    }
  }
  int64_t matches = 0;
  for (const std::u32string& sentence : reference) {
    detail::allow_interrupt();
    std::vector<bool> marks(sentence.size());
    for (const std::u32string& other : candidate) SubsequenceTracer(other, sentence, marks);
    for (size_t i = 0; i < marks.size(); ++i)
      matches += marks[i] && unused[sentence[i]]-- > 0 ? 1 : 0;
  }
  return matches;
}

int64_t matches_by_sentence(std::u32string_view candidate, std::u32string_view reference) {
  Vocabulary vocabulary(candidate.size());
  return summary_matches(sentences_of(candidate, vocabulary), sentences_of(reference, vocabulary));
}

}  // namespace devmetrics::ops
