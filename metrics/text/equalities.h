#pragma once

#include <algorithm>
#include <string>

#include "metrics/text/numbering.h"

namespace devmetrics::ops {

inline constexpr size_t kWordBits = 64;

/// Which of some rows of a table equal each column, as a bit for each row. The rows are one text's
/// symbols and the columns are another's. `kWords` machine words of rows are taken at a time.
class Equalities {
 public:
  static constexpr size_t kWords = 4;
  static constexpr size_t kRows = kWords * kWordBits;

  Equalities(std::u32string_view rows, std::u32string_view columns)
      : rows_(rows), columns_(columns) {
    char32_t all = 0;
    for (const char32_t symbol : rows) all |= symbol;
    for (const char32_t symbol : columns) all |= symbol;
    // Small symbols serve as their own places in the table.
    const size_t symbols = all < 256 ? all + 1 : renumber();
    words_ = std::min(kWords, (rows.size() + kWordBits - 1) / kWordBits);
    bits_.resize(symbols * words_);
  }
  Equalities(const Equalities&) = delete;
  Equalities& operator=(const Equalities&) = delete;
  ~Equalities() = default;

  /// Moves on to at most kRows rows from `first`, and returns how many there are.
  size_t take(size_t first) {
    for (size_t i = 0; i < taken_.size(); ++i) bits_[(taken_[i] * words_) + (i / kWordBits)] = 0;
    taken_ = rows_.substr(first, kRows);
    uint64_t* const bits = bits_.data();
    const size_t words = words_;
    size_t row = 0;
    for (const char32_t symbol : taken_) {
      bits[(symbol * words) + (row / kWordBits)] |= uint64_t{1} << (row % kWordBits);
      ++row;
    }
    return taken_.size();
  }

  /// A callable that gives the words for a column. It is cheap to copy into a loop.
  auto of_columns() const {
    return [bits = bits_.data(), columns = columns_.data(), words = words_](size_t column) {
      return bits + (columns[column] * words);
    };
  }

 private:
  size_t renumber() {
    Numbering<uint64_t> numbering(std::min<size_t>(rows_.size(), 128));
    numbered_.resize_for_overwrite(rows_.size() + columns_.size());
    char32_t* out = numbered_.data();
    for (const char32_t symbol : rows_) *out++ = numbering.add(symbol);
    for (const char32_t symbol : columns_) *out++ = numbering.find(symbol);
    rows_ = {numbered_.data(), rows_.size()};
    columns_ = {numbered_.data() + rows_.size(), columns_.size()};
    return numbering.size();
  }

  std::u32string_view rows_;
  std::u32string_view columns_;
  std::u32string_view taken_;
  size_t words_;
  c10::SmallVector<uint64_t, 512> bits_;
  c10::SmallVector<char32_t, 512> numbered_;
};

/// Calls `use.operator()<N>()`, where N is how many words the rows take.
template <class Use>
void with_words_for(size_t rows, Use use) {
  static_assert(Equalities::kWords == 4);
  if (rows <= kWordBits) return use.template operator()<1>();
  if (rows <= 2 * kWordBits) return use.template operator()<2>();
  if (rows <= 3 * kWordBits) return use.template operator()<3>();
  use.template operator()<4>();
}

/// Drops what both texts start with, and then what both end with. Returns the length dropped.
inline int64_t drop_common_ends(std::u32string_view& a, std::u32string_view& b) {
  const size_t before = a.size();
  const size_t prefix = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(prefix);
  b.remove_prefix(prefix);
  const size_t suffix =
      std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  a.remove_suffix(suffix);
  b.remove_suffix(suffix);
  return static_cast<int64_t>(before - a.size());
}

}  // namespace devmetrics::ops
