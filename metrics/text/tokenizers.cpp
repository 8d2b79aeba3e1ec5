#include "metrics/text/tokenizers.h"

#include <algorithm>
#include <array>

#include "metrics/text/porter.h"
#include "metrics/text/unicode.h"

namespace devmetrics::ops {
namespace {

using Text = std::u32string;
using TextView = std::u32string_view;

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
bool is_small_letter(char32_t c) { return c >= 'a' && c <= 'z'; }
bool is_ascii_mark(char32_t c) {
  return c > ' ' && c <= '~' && !is_digit(c) && !is_small_letter(c | ('a' - 'A'));
}

template <class Is>
Text spaced(TextView text, Is stands_alone) {
  Text out(3 * text.size(), ' ');
  size_t length = 0;
  for (const char32_t c : text) {
    const size_t margin = stands_alone(c) ? 1 : 0;
    out[length + margin] = c;
    length += 1 + (2 * margin);
  }
  out.resize(length);
  return out;
}

enum class Marked : uint8_t { kFirst, kSecond };

/// Puts spaces around one member of each pair of neighbours that matches. As with a regular
/// expression, the pairs that are found never overlap.
template <class IsPair>
Text spaced_in_pairs(TextView text, Marked marked, IsPair is_pair) {
  Text out(2 * text.size(), ' ');
  size_t length = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i + 1 == text.size() || !is_pair(text[i], text[i + 1])) {
      out[length++] = text[i];
      continue;
    }
    const size_t start = length + (marked == Marked::kFirst ? 1 : 0);
    out[start] = text[i];
    out[start + 2] = text[++i];
    length += 4;
  }
  out.resize(length);
  return out;
}

/// Separates marks from words, unless they have numbers on both sides.
template <class IsMark, class IsNumber>
Text spaced_outside_numbers(TextView text, IsMark is_mark, IsNumber is_number) {
  return spaced_in_pairs(
      spaced_in_pairs(text, Marked::kSecond,
                      [&](char32_t a, char32_t b) { return is_mark(b) && !is_number(a); }),
      Marked::kFirst, [&](char32_t a, char32_t b) { return is_mark(a) && !is_number(b); });
}

Text with_western_marks_apart(TextView text) {
  const auto is_separator = [](char32_t c) { return c == '.' || c == ','; };
  const Text apart = spaced(text, [&](char32_t c) {
    return c == ' ' || (is_ascii_mark(c) && !is_separator(c) && c != '\'' && c != '-');
  });
  return spaced_in_pairs(spaced_outside_numbers(apart, is_separator, is_digit), Marked::kSecond,
                         [](char32_t a, char32_t b) { return b == '-' && is_digit(a); });
}

void replace_all(Text& text, TextView from, TextView to) {
  size_t found = text.find(from);
  if (found == Text::npos) return;
  Text out;
  size_t done = 0;
  for (; found != Text::npos; found = text.find(from, done)) {
    out.append(text, done, found - done).append(to);
    done = found + from.size();
  }
  text = out.append(text, done);
}

/// That of the script mteval-v13a.
Text tokenized_13a(TextView given) {
  Text text(given);
  for (const auto& [from, to] : {std::pair<TextView, TextView>(U"<skipped>", U""),
                                 {U"-\n", U""},
                                 {U"&quot;", U"\""},
                                 {U"&amp;", U"&"},
                                 {U"&lt;", U"<"},
                                 {U"&gt;", U">"}})
    replace_all(text, from, to);
  return with_western_marks_apart(U" " + text + U" ");
}

Text tokenized_internationally(TextView text) {
  const auto in_category = [](char letter) {
    return [letter](char32_t c) { return major_category(c) == letter; };
  };
  return spaced(spaced_outside_numbers(text, in_category('P'), in_category('N')), in_category('S'));
}

/// The first range is wider than any Chinese block, and those beyond U+FFFF are missing. Published
/// scores depend on both.
bool counts_as_chinese(char32_t c) {
  constexpr std::array<std::pair<char32_t, char32_t>, 13> kRanges{{{0x2001, 0x2A6D},
                                                                   {0x2E80, 0x2FDF},
                                                                   {0x2FF0, 0x303F},
                                                                   {0x3100, 0x312F},
                                                                   {0x31A0, 0x31EF},
                                                                   {0x3200, 0x4DB5},
                                                                   {0x4E00, 0x9FBB},
                                                                   {0xF900, 0xFA2D},
                                                                   {0xFA30, 0xFA6A},
                                                                   {0xFA70, 0xFAD9},
                                                                   {0xFE10, 0xFE1F},
                                                                   {0xFE30, 0xFE4F},
                                                                   {0xFF00, 0xFFEF}}};
  return c >= kRanges[0].first && std::ranges::any_of(kRanges, [c](const auto& range) {
           return c >= range.first && c <= range.second;
         });
}

}  // namespace

Tokenizer bleu_tokenizer(std::string_view name) {
  if (name == "13a") return tokenized_13a;
  if (name == "intl") return tokenized_internationally;
  if (name == "zh") {
    return [](TextView text) {
      return with_western_marks_apart(spaced(stripped(text), counts_as_chinese));
    };
  }
  if (name == "char")
    return [](TextView text) { return spaced(text, [](char32_t /*any*/) { return true; }); };
  return [](TextView text) { return Text(text); };
}

Text with_marks_apart(TextView text) {
  Text out;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !is_space(text[end])) ++end;
    const TextView word = text.substr(start, end - start);
    if (word.empty()) continue;
    const size_t cut = is_ascii_mark(word.back()) ? word.size() - 1 : is_ascii_mark(word[0]);
    out.append(word.substr(0, cut)).append(U" ").append(word.substr(cut)).append(U" ");
  }
  return out;
}

Text rouge_words(TextView text, bool stems) {
  const bool is_ascii = std::ranges::all_of(text, [](char32_t c) { return c < 0x80; });
  Text words = is_ascii ? Text(text) : lowercased(text);
  for (char32_t& c : words) {
    const char32_t small = c | ('a' - 'A');
    c = is_small_letter(small) ? small : is_digit(c) || c == '\n' ? c : ' ';
  }
  if (!stems) return words;
  for (auto start = words.begin(); start != words.end();) {
    const auto end = std::find_if(start, words.end(), [](char32_t c) { return c <= ' '; });
    if (end - start > 3) {  // a stem is never longer than its word
      const std::string stem = porter_stem(std::string(start, end));
      std::fill(std::ranges::copy(stem, start).out, end, ' ');
    }
    start = end == words.end() ? end : end + 1;
  }
  return words;
}

Text Vocabulary::words_of(TextView text) {
  const auto splits_at = [&](size_t i) {
    return is_space(text[i]) &&
           (split_ == Split::kAtAnySpace || text[i] == ' ' || i == 0 || i + 1 == text.size() ||
            is_space(text[i - 1]) || is_space(text[i + 1]));
  };
  Text words((text.size() + 1) / 2, 0);
  size_t count = 0;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !splits_at(end)) ++end;
    if (end > start) words[count++] = numbers_.add(text.substr(start, end - start));
  }
  words.resize(count);
  return words;
}

Texts::Sample in_words(const Texts::Sample& sample, Vocabulary::Split split) {
  Vocabulary vocabulary(sample.candidate.size(), split);
  return each_changed(sample, [&](TextView text) { return vocabulary.words_of(text); });
}

}  // namespace devmetrics::ops
