#include "metrics/text/sequences.h"

#include <c10/util/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "devmetrics/interrupt.h"

namespace devmetrics::ops {
namespace {

constexpr size_t kWord = 64;

/// Numbers keys from 1 as they are added.
template <class Key>
class Numbering {
 public:
  explicit Numbering(size_t expected) { numbers_.reserve(expected); }

  char32_t add(Key key) {
    return numbers_.emplace(key, static_cast<char32_t>(size())).first->second;
  }
  char32_t find(Key key) const {
    const auto found = numbers_.find(key);
    return found == numbers_.end() ? 0 : found->second;
  }

  /// With 0, which stands for all other keys.
  size_t size() const { return numbers_.size() + 1; }

 private:
  ska::flat_hash_map<Key, char32_t> numbers_;
};

/// Calls `strip(rows, equal)` for each 64 rows of the table, where `equal(column)` has a bit for
/// each of those symbols of `a` that equals b[column].
template <class Strip>
void for_each_strip(std::u32string_view a, std::u32string_view b, Strip strip) {
  Numbering<char32_t> numbering(std::min(a.size(), kWord));
  std::u32string rows(a);
  std::u32string columns(b);
  for (char32_t& symbol : rows) symbol = numbering.add(symbol);
  for (char32_t& symbol : columns) symbol = numbering.find(symbol);
  std::vector<uint64_t> bits(numbering.size());
  for (size_t first = 0; first < rows.size(); first += kWord) {
    detail::allow_interrupt();
    const std::u32string_view part = std::u32string_view(rows).substr(first, kWord);
    for (size_t i = 0; i < part.size(); ++i) bits[part[i]] |= uint64_t{1} << i;
    strip(part.size(), [&](size_t column) { return bits[columns[column]]; });
    for (const char32_t symbol : part) bits[symbol] = 0;
  }
}

/// As Python's str.split has it.
bool is_space(char32_t c) {
  return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20) || c == 0x85 || c == 0xA0 ||
         c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
         c == 0x205F || c == 0x3000;
}

}  // namespace

int64_t edit_distance(std::u32string_view a, std::u32string_view b) {
  std::vector<int8_t> steps(b.size(), 1);  // from each cell to the next, along the last row done
  for_each_strip(a, b, [&](size_t rows, auto equal) {
    uint64_t rises = ~uint64_t{0};  // and falls, going down the current column
    uint64_t falls = 0;
    for (size_t column = 0; column < b.size(); ++column) {
      const uint64_t enters_falling = steps[column] < 0;
      const uint64_t enters_rising = steps[column] > 0;
      const uint64_t free_down = equal(column) | falls;
      const uint64_t seeds = equal(column) | enters_falling;
      const uint64_t free_across = (((seeds & rises) + rises) ^ rises) | seeds;
      const uint64_t rises_across = falls | ~(free_across | rises);
      const uint64_t falls_across = rises & free_across;
      steps[column] = static_cast<int8_t>(((rises_across >> (rows - 1)) & 1) -
                                          ((falls_across >> (rows - 1)) & 1));
      const uint64_t rises_above = (rises_across << 1) | enters_rising;
      rises = (falls_across << 1) | enters_falling | ~(free_down | rises_above);
      falls = rises_above & free_down;
    }
  });
  return std::ssize(a) + std::ranges::count(steps, 1) - std::ranges::count(steps, -1);
}

int64_t common_subsequence(std::u32string_view a, std::u32string_view b) {
  std::vector<uint8_t> carries(b.size());
  int64_t length = 0;
  for_each_strip(a, b, [&](size_t /*rows*/, auto equal) {
    uint64_t flat = ~uint64_t{0};  // the rows at which the length does not rise
    for (size_t column = 0; column < b.size(); ++column) {
      const uint64_t partial = flat + (flat & equal(column));
      const uint64_t sum = partial + carries[column];
      carries[column] = partial < flat || sum < partial;
      flat = sum | (flat & ~equal(column));
    }
    length += std::popcount(~flat);
  });
  return length;
}

std::pair<std::u32string, std::u32string> words_of(std::u32string_view a, std::u32string_view b) {
  Numbering<std::u32string_view> numbering((a.size() + b.size()) / 8);
  const auto split = [&](std::u32string_view text) {
    std::u32string words;
    for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
      while (end < text.size() && !is_space(text[end])) ++end;
      if (end > start) words += numbering.add(text.substr(start, end - start));
    }
    return words;
  };
  return {split(a), split(b)};
}

Ngrams::Ngrams(std::u32string_view candidate, std::span<const std::u32string> references)
    : texts_{candidate} {
  texts_.insert(texts_.end(), references.begin(), references.end());
  for (const std::u32string_view text : texts_) grams_.emplace_back(text.size() + 1, 0);
  lengthen_to(1);
}

void Ngrams::lengthen_to(int64_t order) {
  // An n-gram is numbered by its first n - 1 symbols' number and its last symbol.
  for (; order_ < order; ++order_) {
    detail::allow_interrupt();
    Numbering<uint64_t> numbering(texts_[0].size());
    for (size_t text = 0; text < texts_.size(); ++text) {
      std::u32string& grams = grams_[text];
      if (!grams.empty()) grams.pop_back();
      for (size_t i = 0; i < grams.size(); ++i) {
        const uint64_t key = (uint64_t{grams[i]} << 32) | texts_[text][i + order_];
        grams[i] = text == 0 ? numbering.add(key) : numbering.find(key);
      }
    }
    distinct_ = numbering.size();
  }
}

int64_t Ngrams::matches(size_t first, size_t count) const {
  std::vector<int64_t> allowed(distinct_);
  for (size_t text = first + 1; text <= first + count; ++text) {
    std::vector<int64_t> seen(distinct_);
    for (const char32_t gram : grams_[text]) allowed[gram] = std::max(allowed[gram], ++seen[gram]);
  }
  int64_t total = 0;
  for (const char32_t gram : grams_[0]) total += allowed[gram]-- > 0 ? 1 : 0;
  return total;
}

}  // namespace devmetrics::ops
