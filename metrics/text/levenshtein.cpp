// The table of distances has a row for each symbol of the candidate and a column for each of the
// reference. Myers's bit vectors give 64 of its cells at a step, and long texts keep to a band.
#include "metrics/text/levenshtein.h"

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "devmetrics/interrupt.h"
#include "metrics/text/equalities.h"

namespace devmetrics::ops {
namespace {

using Symbols = std::u32string_view;

/// Below this many columns, finding a band costs more than it saves.
constexpr int64_t kLeastForBand = 1500;

/// Which of 64 cells of a column are one more, and which one less, than their neighbours.
struct Steps {
  uint64_t rises;
  uint64_t falls;
};

/// Moves one word of rows on by a column, and returns its steps from the left. `entering` is that
/// step in the row above.
[[gnu::always_inline]] inline Steps advance(Steps& down, uint64_t equal, Steps entering) {
  const auto [rises, falls] = down;
  const uint64_t seeds = equal | entering.falls;
  const uint64_t free = (((seeds & rises) + rises) ^ rises) | seeds | falls;
  const Steps across{falls | ~(free | rises), rises & free};
  const uint64_t rises_above = (across.rises << 1) | entering.rises;
  down = {(across.falls << 1) | entering.falls | ~(free | rises_above), rises_above & free};
  return across;
}

/// For rows that fit in `kWords` words and symbols below 256, which need no table of steps.
template <size_t kWords>
int64_t short_distance(Symbols rows, Symbols columns, size_t symbols) {
  std::array<std::array<uint64_t, kWords>, 256> equal;  // NOLINT(*-member-init): it is filled next
  std::fill_n(equal.begin(), symbols, std::array<uint64_t, kWords>{});
  for (size_t row = 0; row < rows.size(); ++row)
    equal[rows[row]][row / kWordBits] |= uint64_t{1} << (row % kWordBits);
  std::array<Steps, kWords> down;
  down.fill({~uint64_t{0}, 0});
  for (const char32_t symbol : columns) {
    Steps entering{1, 0};
#pragma GCC unroll 4
    for (size_t word = 0; word < kWords; ++word) {
      const Steps across = advance(down[word], equal[symbol][word], entering);
      entering = {across.rises >> (kWordBits - 1), across.falls >> (kWordBits - 1)};
    }
  }
  int64_t distance = std::ssize(columns);
  for (size_t word = 0; word < kWords; ++word) {
    const size_t unused = word + 1 == kWords ? (kWords * kWordBits) - rows.size() : 0;
    distance +=
        std::popcount(down[word].rises << unused) - std::popcount(down[word].falls << unused);
  }
  return distance;
}

/// The steps from the left in each cell that was worked out, for tracing an alignment back.
class Trail {
 public:
  Steps* add_strip(int64_t first, int64_t end, size_t words) {
    strips_.push_back({first, end, words, steps_.size()});
    steps_.resize_for_overwrite(steps_.size() + ((end - first) * words));
    return steps_.data() + strips_.back().offset;
  }

  /// Into the cell after `row` and `column` symbols: 1 or -1, and otherwise 0.
  int step(int64_t row, int64_t column) const {
    if (row == 0) return 1;
    const size_t bit = (row - 1) % Equalities::kRows;
    const Strip& strip = strips_[(row - 1) / Equalities::kRows];
    if (column <= strip.first) return -1;
    if (column > strip.end) return 1;
    const Steps& steps =
        steps_[strip.offset + ((column - 1 - strip.first) * strip.words) + (bit / kWordBits)];
    return static_cast<int>((steps.rises >> (bit % kWordBits)) & 1) -
           static_cast<int>((steps.falls >> (bit % kWordBits)) & 1);
  }

 private:
  struct Strip {
    int64_t first;
    int64_t end;
    size_t words;
    size_t offset;
  };

  c10::SmallVector<Strip, 1> strips_;
  c10::SmallVector<Steps, 512> steps_;
};

/// Which cells are worked out. The others count as being reached by a detour, so no distance is
/// ever too small.
struct Band {
  enum class Kind : uint8_t {
    kAll,
    kNearBest,  ///< Those near the best of each row. That is quick, and gives an upper bound.
    kWithin,    ///< All those through which `goal` is reached in at most `limit` edits.
  };

  Kind kind = Kind::kAll;
  int64_t limit = 0;
  int64_t goal = 0;  ///< The diagonal of the last cell: its column less its row.
};

/// The last row that was worked out, from column `first_` to column `end_`.
class LastRow {
 public:
  LastRow(Symbols candidate, Symbols reference, Band band, Trail* trail = nullptr)
      : band_(band), columns_(std::ssize(reference)) {
    steps_.resize_for_overwrite(reference.size());
    if (band.kind == Band::Kind::kAll) widen_to(columns_);
    Equalities equalities(candidate, reference);
    for (size_t row = 0; row < candidate.size(); row += Equalities::kRows) {
      if (row > 0) detail::allow_interrupt();
      const size_t rows = equalities.take(row);
      if (band.kind != Band::Kind::kAll)
        move_band(static_cast<int64_t>(row), static_cast<int64_t>(rows));
      with_words_for(rows, [&]<size_t kWords>() {
        if (trail == nullptr) return descend<kWords, false>(equalities, rows, nullptr);
        descend<kWords, true>(equalities, rows, trail->add_strip(first_, end_, kWords));
      });
      at_first_ += static_cast<int64_t>(rows);
    }
    widen_to(columns_);
  }

  int64_t last() const {
    int64_t distance = at_first_;
    for (int64_t column = first_; column < end_; ++column) distance += steps_[column];
    return distance;
  }

  /// Of every column. One before the band gets a number above any distance.
  std::vector<int64_t> all() const {
    std::vector<int64_t> distances(columns_ + 1, INT64_MAX / 4);
    distances[first_] = at_first_;
    for (int64_t column = first_; column < end_; ++column)
      distances[column + 1] = distances[column] + steps_[column];
    return distances;
  }

 private:
  void widen_to(int64_t end) {
    if (end > end_) std::fill(steps_.begin() + end_, steps_.begin() + end, 1);
    end_ = end;
  }

  /// For the next `rows` rows after `row`.
  void move_band(int64_t row, int64_t rows) {
    constexpr int64_t kSlack = 64;
    const bool is_exact = band_.kind == Band::Kind::kWithin;
    const auto cost = [&](int64_t column, int64_t distance) {
      return distance + (is_exact ? std::abs(column - row - band_.goal) : 0);
    };
    int64_t at_end = at_first_;
    int64_t least = at_first_;
    for (int64_t column = first_; column < end_; ++column)
      least = std::min(least, at_end += steps_[column]);
    const int64_t limit = is_exact ? band_.limit : least + kSlack;
    while (first_ < end_ && cost(first_, at_first_) > limit) at_first_ += steps_[first_++];
    int64_t last = end_;
    while (last > first_ && cost(last, at_end) > limit) at_end -= steps_[--last];
    // Each diagonal further right costs an edit, and beyond the goal one more to come back.
    const int64_t diagonal =
        is_exact ? ((limit - at_end + (last - row) + band_.goal) / 2) + 1 : last - row + kSlack;
    widen_to(std::clamp(row + rows + diagonal, first_, columns_));
  }

  /// Several words of rows go through each column together, which lets their steps overlap.
  template <size_t kWords, bool kLeavesTrail>
  void descend(const Equalities& equalities, size_t rows, Steps* trail) {
    std::array<Steps, kWords> down;
    down.fill({~uint64_t{0}, 0});
    const auto equal_in = equalities.of_columns();
    const size_t last_bit = (rows - 1) % kWordBits;
    int8_t* const steps = steps_.data();
    const int64_t end = end_;
    for (int64_t column = first_; column < end; ++column) {
      const uint64_t* const equal = equal_in(column);
      Steps entering{steps[column] > 0 ? 1U : 0U, steps[column] < 0 ? 1U : 0U};
#pragma GCC unroll 4
      for (size_t word = 0; word < kWords; ++word) {
        const Steps across = advance(down[word], equal[word], entering);
        if constexpr (kLeavesTrail) *trail++ = across;
        const size_t bit = word + 1 == kWords ? last_bit : kWordBits - 1;
        entering = {(across.rises >> bit) & 1, (across.falls >> bit) & 1};
      }
      steps[column] = static_cast<int8_t>(entering.rises - entering.falls);
    }
  }

  Band band_;
  int64_t columns_;
  int64_t first_ = 0;
  int64_t end_ = 0;
  int64_t at_first_ = 0;
  c10::SmallVector<int8_t, 512> steps_;  // from each column to the next
};

/// One that holds every best alignment. `edits` is their number, if it is known.
Band band_for(Symbols candidate, Symbols reference, std::optional<int64_t> edits) {
  if (std::ssize(reference) < kLeastForBand) return {};
  if (!edits) edits = LastRow(candidate, reference, {Band::Kind::kNearBest}).last();
  return {Band::Kind::kWithin, *edits, std::ssize(reference) - std::ssize(candidate)};
}

/// From the end back, it prefers a deletion, and then an insertion.
Alignment traced(Symbols candidate, Symbols reference, Band band) {
  Trail trail;
  Alignment found{.edits = LastRow(candidate, reference, band, &trail).last()};
  for (int64_t row = std::ssize(candidate), column = std::ssize(reference);
       row > 0 && column > 0;) {
    if (trail.step(row, column) > 0) {
      --column;
    } else if (trail.step(--row, column) >= 0) {
      found.hits += candidate[row] == reference[--column] ? 1 : 0;
    }
  }
  return found;
}

std::u32string reversed(Symbols symbols) { return {symbols.rbegin(), symbols.rend()}; }

/// Hirschberg's method. It cuts where jiwer does, since that settles ties between alignments.
Alignment aligned(Symbols candidate, Symbols reference, std::optional<int64_t> edits) {
  constexpr int64_t kMostCells = 1 << 22;
  const int64_t common = drop_common_ends(candidate, reference);
  const int64_t rows = std::ssize(candidate);
  const int64_t columns = std::ssize(reference);
  const Band band = band_for(candidate, reference, edits);
  if (std::min(columns, (2 * edits.value_or(columns)) + 1) * rows < kMostCells || columns <= 64 ||
      rows < 10) {
    const Alignment whole = traced(candidate, reference, band);
    return {whole.edits, whole.hits + common};
  }
  const Symbols top = candidate.substr(0, rows / 2);
  const Symbols bottom = candidate.substr(rows / 2);
  const auto [cut, edits_above, edits_below] = [&] {
    const std::vector<int64_t> above = LastRow(top, reference, band).all();
    const std::vector<int64_t> below = LastRow(reversed(bottom), reversed(reference), band).all();
    int64_t best = 0;
    for (int64_t i = 1; i <= columns; ++i) {
      if (above[i] + below[columns - i] < above[best] + below[columns - best]) best = i;
    }
    return std::array{best, above[best], below[columns - best]};
  }();
  return {edits_above + edits_below, common +
                                         aligned(top, reference.substr(0, cut), edits_above).hits +
                                         aligned(bottom, reference.substr(cut), edits_below).hits};
}

}  // namespace

int64_t edit_distance(Symbols candidate, Symbols reference) {
  drop_common_ends(candidate, reference);
  // Rows come 64 to a step and columns one, so the longer text gives the rows.
  if (candidate.size() < reference.size()) std::swap(candidate, reference);
  if (reference.empty()) return std::ssize(candidate);
  if (candidate.size() <= Equalities::kRows) {
    char32_t all = 0;
    for (const char32_t symbol : candidate) all |= symbol;
    for (const char32_t symbol : reference) all |= symbol;
    int64_t distance = -1;
    with_words_for(candidate.size(), [&]<size_t kWords>() {
      if (all < 256) distance = short_distance<kWords>(candidate, reference, all + 1);
    });
    if (distance >= 0) return distance;
  }
  return LastRow(candidate, reference, band_for(candidate, reference, std::nullopt)).last();
}

Alignment align(Symbols candidate, Symbols reference) {
  return aligned(candidate, reference, std::nullopt);
}

}  // namespace devmetrics::ops
