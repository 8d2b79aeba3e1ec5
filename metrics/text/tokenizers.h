#pragma once

#include <span>

#include "devmetrics/texts.h"
#include "metrics/text/numbering.h"

// From raw text to words. Each tokenizer gives the text with white space between its words.
namespace devmetrics::ops {

using Tokenizer = std::u32string (*)(std::u32string_view text);

/// One of sacreBLEU's: "13a", "intl", "zh", "char" or "none".
Tokenizer bleu_tokenizer(std::string_view name);

/// For chrF++: one ASCII punctuation mark comes off the end of each word, or else off its start.
std::u32string with_marks_apart(std::u32string_view text);

/// As rouge-score has it: runs of ASCII letters and digits, in lower case. Line breaks stay.
std::u32string rouge_words(std::u32string_view text, bool stems);

/// Gives a symbol to each distinct word of some texts, which must outlive it.
class Vocabulary {
 public:
  enum class Split : uint8_t {
    kAtAnySpace,
    kAsJiwer,  ///< A lone space other than U+0020, such as a tab, is part of a word.
  };

  explicit Vocabulary(size_t characters, Split split = Split::kAtAnySpace)
      : numbers_(characters / 4), split_(split) {}

  std::u32string words_of(std::u32string_view text);

 private:
  Numbering<std::u32string_view> numbers_;
  Split split_;
};

/// With each of its texts changed.
template <class Change>
Texts::Sample each_changed(const Texts::Sample& sample, Change change) {
  Texts::Sample changed{change(sample.candidate), {}};
  changed.references.reserve(sample.references.size());
  for (const std::u32string& reference : sample.references)
    changed.references.push_back(change(reference));
  return changed;
}

/// With a symbol for each word.
Texts::Sample in_words(const Texts::Sample& sample,
                       Vocabulary::Split split = Vocabulary::Split::kAtAnySpace);

}  // namespace devmetrics::ops
