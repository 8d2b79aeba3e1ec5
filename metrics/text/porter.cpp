#include "metrics/text/porter.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace devmetrics::ops {
namespace {

using Rewrites = std::initializer_list<std::pair<std::string_view, std::string_view>>;

class Stem {
 public:
  explicit Stem(std::string word) : word_(std::move(word)) {}

  std::string found() && {
    drop_plural();
    drop_tense();
    if (word_.ends_with('y') && word_.size() > 2 && pattern(1).back() == 'c') word_.back() = 'i';
    shorten_suffixes();
    drop_last_suffix();
    if (word_.ends_with('e') && measure(1) > (ends_in_short_syllable(1) ? 1 : 0)) word_.pop_back();
    if (word_.ends_with("ll") && measure(1) > 1) word_.pop_back();
    return std::move(word_);
  }

 private:
  // The next three are of the word without its last `dropped` letters.

  /// 'c' for each consonant and 'v' for each vowel.
  std::string pattern(size_t dropped) const {
    std::string kinds = word_.substr(0, word_.size() - dropped);
    char previous = 'v';
    for (char& each : kinds) {
      const bool is_vowel =
          each == 'y' ? previous == 'c' : std::string_view("aeiou").find(each) != std::string::npos;
      previous = each = is_vowel ? 'v' : 'c';
    }
    return kinds;
  }

  /// How often a consonant follows a vowel.
  int measure(size_t dropped) const {
    const std::string kinds = pattern(dropped);
    int count = 0;
    for (size_t i = 1; i < kinds.size(); ++i) count += kinds[i - 1] > kinds[i] ? 1 : 0;
    return count;
  }

  bool ends_in_short_syllable(size_t dropped) const {
    const std::string kinds = pattern(dropped);
    return kinds == "vc" || (kinds.ends_with("cvc") &&
                             (word_[kinds.size() - 1] < 'w' || word_[kinds.size() - 1] > 'y'));
  }

  /// Applies the first rule whose suffix matches, if the rest of the word has this measure or more.
  /// Returns whether it changed the word.
  bool rewrite(Rewrites rules, int least_measure = 0) {
    const auto* const rule = std::ranges::find_if(rules, [&](const auto& each) {
      return each.first.back() == word_.back() && word_.ends_with(each.first);
    });
    if (rule == rules.end() || measure(rule->first.size()) < least_measure) return false;
    word_.replace(word_.size() - rule->first.size(), std::string::npos, rule->second);
    return true;
  }

  void drop_plural() {
    rewrite({{"sses", "ss"}, {"ies", word_.size() == 4 ? "ie" : "i"}, {"ss", "ss"}, {"s", ""}});
  }

  void drop_tense() {
    if (rewrite({{"ied", word_.size() == 4 ? "ie" : "i"}})) return;
    if (word_.ends_with("eed")) return void(rewrite({{"eed", "ee"}}, 1));
    const size_t suffix = word_.ends_with("ed") ? 2 : word_.ends_with("ing") ? 3 : 0;
    if (suffix == 0 || pattern(suffix).find('v') == std::string::npos) return;
    word_.resize(word_.size() - suffix);
    if (rewrite({{"at", "ate"}, {"bl", "ble"}, {"iz", "ize"}})) return;
    const char last = word_.back();
    if (word_.ends_with(std::string(2, last)) && pattern(0).back() == 'c') {
      if (last != 'l' && last != 's' && last != 'z') word_.pop_back();
    } else if (measure(0) == 1 && ends_in_short_syllable(0)) {
      word_ += 'e';
    }
  }

  void shorten_suffixes() {
    rewrite({{"alli", "al"}}, 1);
    if (word_.ends_with("logi") && measure(3) > 0) word_.pop_back();
    rewrite({{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"},   {"anci", "ance"},
             {"izer", "ize"},    {"bli", "ble"},     {"entli", "ent"},   {"eli", "e"},
             {"ousli", "ous"},   {"ization", "ize"}, {"ation", "ate"},   {"ator", "ate"},
             {"alism", "al"},    {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"},
             {"aliti", "al"},    {"iviti", "ive"},   {"biliti", "ble"},  {"fulli", "ful"}},
            1);
    rewrite({{"icate", "ic"},
             {"ative", ""},
             {"alize", "al"},
             {"iciti", "ic"},
             {"ical", "ic"},
             {"ful", ""},
             {"ness", ""}},
            1);
  }

  void drop_last_suffix() {
    if (word_.ends_with("ion") && !word_.ends_with("sion") && !word_.ends_with("tion")) return;
    rewrite({{"al", ""},
             {"ance", ""},
             {"ence", ""},
             {"er", ""},
             {"ic", ""},
             {"able", ""},
             {"ible", ""},
             {"ant", ""},
             {"ement", ""},
             {"ment", ""},
             {"ent", ""},
             {"ion", ""},
             {"ou", ""},
             {"ism", ""},
             {"ate", ""},
             {"iti", ""},
             {"ous", ""},
             {"ive", ""},
             {"ize", ""}},
            2);
  }

  std::string word_;
};

}  // namespace

std::string porter_stem(std::string word) {
  for (const auto& [irregular, stem] : Rewrites{{"skies", "sky"},
                                                {"dying", "die"},
                                                {"lying", "lie"},
                                                {"tying", "tie"},
                                                {"news", "news"},
                                                {"inning", "inning"},
                                                {"innings", "inning"},
                                                {"outing", "outing"},
                                                {"outings", "outing"},
                                                {"canning", "canning"},
                                                {"cannings", "canning"},
                                                {"howe", "howe"},
                                                {"proceed", "proceed"},
                                                {"exceed", "exceed"},
                                                {"succeed", "succeed"}}) {
    if (word == irregular) return std::string(stem);
  }
  return Stem(std::move(word)).found();
}

}  // namespace devmetrics::ops
