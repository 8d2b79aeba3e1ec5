#include "metrics/text/rouge.h"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "metrics/text/ngrams.h"
#include "metrics/text/subsequences.h"
#include "metrics/text/tokenizers.h"

namespace devmetrics::builtin {

struct RougeScores::Overlap {
  int64_t matches = 0;
  int64_t in_candidate = 0;
  int64_t in_reference = 0;

  /// Precision, recall and F-score.
  std::array<double, 3> scores(double alpha) const {
    if (matches == 0) return {};
    const double precision = static_cast<double>(matches) / static_cast<double>(in_candidate);
    const double recall = static_cast<double>(matches) / static_cast<double>(in_reference);
    return {precision, recall, precision * recall / (((1 - alpha) * precision) + (alpha * recall))};
  }
};

RougeScores::RougeScores(Setup& setup)
    : OfTexts(setup),
      alpha_(option<double>("alpha")),
      takes_strings_(find_option<std::string>("tokenize")) {
  const auto& multiref = option<std::string>("multiref");
  references_ = multiref == "average" ? References::kPooled
                : multiref == "best"  ? References::kBestRecall
                : multiref == "mean"  ? References::kMeanScore
                                      : References::kBestScore;
  TORCH_CHECK_VALUE(alpha_ >= 0 && alpha_ <= 1, name(), ": alpha must be from 0 to 1, but is ",
                    alpha_);
  const std::optional<int64_t> ngram = find_option<int64_t>("ngram");
  std::istringstream list(
      (ngram ? std::to_string(*ngram) : find_option<std::string>("variants").value_or("L")) + ",");
  for (std::string variant; std::getline(list, variant, ',');) {
    int64_t order = 0;
    std::from_chars(variant.data(), variant.data() + variant.size(), order);
    TORCH_CHECK_VALUE(
        variant == "L" || variant == "Lsum" ||
            (order >= 1 && order <= ops::kLongestNgram && variant == std::to_string(order)),
        name(), ": an ngram must be from 1 to ", ops::kLongestNgram,
        ", or in variants 'L' or 'Lsum', but is '", variant, "'");
    variants_.push_back(order > 0 ? order : variant == "L" ? kSubsequence : kSummary);
  }
  std::ranges::sort(variants_);
  variants_.erase(std::ranges::unique(variants_).begin(), variants_.end());
  TORCH_CHECK_VALUE(takes_strings_ || (!is_on("use_stemmer") && variants_.back() != kSummary),
                    name(),
                    ": use_stemmer and 'Lsum' are for raw strings; set convention='rouge_score'");
  std::vector<std::string> names;
  for (const int64_t variant : variants_) {
    const std::string kind = variant == kSummary       ? "Lsum"
                             : variant == kSubsequence ? "L"
                                                       : std::to_string(variant);
    for (const char* part : {"-P", "-R", "-F"}) names.push_back("Rouge-" + kind + part);
  }
  totals_ = setup.declare(StateSpec::sum("totals", std::vector<int64_t>{std::ssize(names)}));
  setup.traits().value_names = std::move(names);
}

void RougeScores::add(const Texts& texts, Delta& delta) const {
  TORCH_CHECK_TYPE(takes_strings_ == (texts.symbols == Texts::Symbols::kCharacters), name(),
                   takes_strings_
                       ? ": y_pred holds tokens, but it is set to make its own; pass whole strings"
                       : ": y_pred holds plain strings where lists of tokens are expected; set "
                         "convention='rouge_score', or split each one, as in [text.split() for "
                         "text in texts]");
  require_references(texts);
  const bool stems = is_on("use_stemmer");
  const auto add_one = [&](const Texts::Sample& sample, std::span<double> totals) {
    if (!takes_strings_) return add_sample(sample, sample, totals);
    const Texts::Sample lines = ops::each_changed(
        sample, [&](std::u32string_view text) { return ops::rouge_words(text, stems); });
    add_sample(ops::in_words(lines), lines, totals);
  };
  delta.add(totals_, at::tensor(summed(texts, 3 * variants_.size(), add_one), at::kDouble));
}

void RougeScores::add_sample(const Texts::Sample& words, const Texts::Sample& lines,
                             std::span<double> totals) const {
  ops::Ngrams ngrams(words);
  c10::SmallVector<Overlap, 4> overlaps(words.references.size());
  for (size_t place = 0; place < variants_.size(); ++place) {
    const int64_t variant = variants_[place];
    if (variant < kSubsequence) ngrams.lengthen_to(variant);
    for (size_t i = 0; i < overlaps.size(); ++i) {
      if (variant < kSubsequence) {
        overlaps[i] = {ngrams.matches(i, 1), ngrams.in_candidate(), ngrams.in_reference(i)};
        continue;
      }
      overlaps[i] = {variant == kSummary
                         ? ops::matches_by_sentence(lines.candidate, lines.references[i])
                         : ops::common_subsequence(words.candidate, words.references[i]),
                     std::ssize(words.candidate), std::ssize(words.references[i])};
    }
    add_overlaps({overlaps.data(), overlaps.size()}, totals.subspan(3 * place, 3));
  }
}

void RougeScores::add_overlaps(std::span<const Overlap> overlaps, std::span<double> totals) const {
  const auto add_scores = [&](const Overlap& overlap, double share) {
    const std::array scores = overlap.scores(alpha_);
    for (size_t i = 0; i < 3; ++i) totals[i] += share * scores.at(i);
  };
  if (references_ == References::kMeanScore) {
    for (const Overlap& each : overlaps) add_scores(each, 1 / static_cast<double>(overlaps.size()));
  } else if (references_ == References::kPooled) {
    Overlap all;
    for (const Overlap& each : overlaps) {
      all = {all.matches + each.matches, all.in_candidate + each.in_candidate,
             all.in_reference + each.in_reference};
    }
    add_scores(all, 1);
  } else {
    const size_t by = references_ == References::kBestRecall ? 1 : 2;
    const auto merit = [&](const Overlap& each) { return each.scores(alpha_).at(by); };
    add_scores(*std::ranges::max_element(overlaps, {}, merit), 1);
  }
}

}  // namespace devmetrics::builtin
