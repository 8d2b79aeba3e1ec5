#include "metrics/text/ngrams.h"

#include <algorithm>

#include "devmetrics/interrupt.h"
#include "metrics/text/numbering.h"

namespace devmetrics::ops {

Ngrams::Ngrams(const Texts::Sample& sample) : texts_{{sample.candidate, 0}} {
  size_t total = sample.candidate.size();
  for (const std::u32string& reference : sample.references) {
    texts_.push_back({reference, total});
    total += reference.size();
  }
  grams_.resize(total, 1);
  lengthen_to(1);
}

void Ngrams::lengthen_to(int64_t order) {
  // An n-gram is numbered by its first n - 1 symbols' number and its last symbol.
  while (order_ < order) {
    if (grams_.size() > 4096) detail::allow_interrupt();
    ++order_;
    Numbering<uint64_t> numbering(texts_[0].symbols.size());
    for (size_t text = 0; text < texts_.size(); ++text) {
      char32_t* const grams = grams_.data() + texts_[text].offset;
      const int64_t count = count_in(text);
      for (int64_t i = 0; i < count; ++i) {
        if (grams[i] == 0) continue;
        const uint64_t key = (uint64_t{grams[i]} << 32) | texts_[text].symbols[i + order_ - 1];
        grams[i] = text == 0 ? numbering.add(key) : numbering.find(key);
      }
    }
    distinct_ = numbering.size();
  }
}

int64_t Ngrams::matches(size_t first, size_t count) const {
  using Counts = std::vector<int32_t>;
  Counts allowed(distinct_);
  for (const char32_t gram : grams_of(first + 1)) ++allowed[gram];
  for (size_t text = first + 2; text <= first + count; ++text) {
    Counts seen(distinct_);
    for (const char32_t gram : grams_of(text))
      allowed[gram] = std::max(allowed[gram], ++seen[gram]);
  }
  int64_t total = 0;
  for (const char32_t gram : grams_of(0)) total += allowed[gram]-- > 0 ? 1 : 0;
  return total;
}

}  // namespace devmetrics::ops
