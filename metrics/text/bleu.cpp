#include "metrics/text/bleu.h"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "devmetrics/build_info.h"
#include "metrics/text/ngrams.h"
#include "metrics/text/unicode.h"

namespace devmetrics::builtin {
namespace {

// Counts are the candidate's length, the nearest reference's, and then each order's matches and
// n-grams.
void add_counts(const Texts::Sample& sample, std::span<double> counts) {
  const int64_t length = std::ssize(sample.candidate);
  const auto nearness = [&](const std::u32string& reference) {
    return std::pair(std::abs(std::ssize(reference) - length), reference.size());
  };
  counts[0] += static_cast<double>(length);
  counts[1] +=
      static_cast<double>(std::ranges::min_element(sample.references, {}, nearness)->size());
  ops::Ngrams ngrams(sample);
  for (size_t order = 1; 2 * order < counts.size(); ++order) {
    ngrams.lengthen_to(static_cast<int64_t>(order));
    counts[2 * order] += static_cast<double>(ngrams.matches(0, sample.references.size()));
    counts[(2 * order) + 1] += static_cast<double>(ngrams.in_candidate());
  }
}

int64_t checked_order(const Statistic& metric) {
  const auto ngram = metric.option<int64_t>("ngram");
  TORCH_CHECK_VALUE(ngram >= 1 && ngram <= ops::kLongestNgram, metric.name(),
                    ": ngram must be from 1 to ", ops::kLongestNgram, ", but is ", ngram);
  return ngram;
}

}  // namespace

BleuCounts::BleuCounts(Setup& setup)
    : OfTexts(setup),
      ngram_(checked_order(*this)),
      smooth_(option<std::string>("smooth")),
      is_macro_(option<std::string>("average") == "macro") {
  totals_ = setup.declare(
      StateSpec::sum("totals", std::vector<int64_t>{is_macro_ ? 1 : 2 + (2 * ngram_)}));
}

double BleuCounts::bleu_of(std::span<const double> counts) const {
  if (counts[2] == 0) return 0;
  double log_precisions = 0;
  for (int64_t order = 1; order <= ngram_; ++order) {
    const double matches = counts[2 * order];
    const double grams = std::max(counts[(2 * order) + 1], smooth_ == "smooth2" ? 0.0 : 1.0);
    const double added = order > 1 && smooth_.ends_with("smooth2") ? 1 : 0;
    log_precisions +=
        std::log((matches == 0 && smooth_ == "smooth1" ? 0.1 : matches + added) / (grams + added));
  }
  return std::exp(std::min(1 - (counts[1] / counts[0]), 0.0) +
                  (log_precisions / static_cast<double>(ngram_)));
}

void BleuCounts::add(const Texts& texts, Delta& delta) const {
  TORCH_CHECK_TYPE(
      texts.symbols != Texts::Symbols::kCharacters, name(),
      ": y_pred holds plain strings where lists of tokens are expected; use SacreBLEU, "
      "or split each one, as in [text.split() for text in texts]");
  require_references(texts);
  const size_t width = 2 + (2 * ngram_);
  const auto add_score = [&](const Texts::Sample& sample, std::span<double> total) {
    std::vector<double> counts(width);
    add_counts(sample, counts);
    total[0] += bleu_of(counts);
  };
  delta.add(totals_,
            at::tensor(is_macro_ ? summed(texts, 1, add_score) : summed(texts, width, add_counts),
                       at::kDouble));
}

at::Tensor BleuCounts::bleu(const State& state) const {
  const at::Tensor totals = state.sum(totals_);
  if (is_macro_) return totals[0].div(state[State::kSamples]);
  return totals.new_full({}, bleu_of(numbers_in(state, totals_)));
}

void CorpusCounts::declare_counts(Setup& setup, int64_t width) {
  width_ = width;
  counts_ = setup.declare(StateSpec::sum("counts", std::vector{width}));
  references_ = setup.declare(StateSpec::count("references"));
  squared_references_ = setup.declare(StateSpec::count("squared_references"));
}

std::u32string CorpusCounts::cased(std::u32string_view text) const {
  return lowercases_ ? ops::lowercased(text) : std::u32string(text);
}

void CorpusCounts::add(const Texts& texts, Delta& delta) const {
  TORCH_CHECK_TYPE(texts.symbols != Texts::Symbols::kStringTokens, name(),
                   ": y_pred holds lists of tokens, but it makes its own; pass whole strings");
  require_references(texts);
  const bool is_raw = texts.symbols == Texts::Symbols::kCharacters;
  const auto add_one = [&](const Texts::Sample& sample, std::span<double> counts) {
    add_sample(sample, is_raw, counts);
  };
  delta.add(counts_, at::tensor(summed(texts, width_, add_one), at::kDouble));
  int64_t references = std::ssize(detail::TextsInPlace::of(texts));
  int64_t squares = references;
  for (const Texts::Sample& sample : texts.samples) {
    references += std::ssize(sample.references);
    squares += std::ssize(sample.references) * std::ssize(sample.references);
  }
  delta.count(references_, references);
  delta.count(squared_references_, squares);
}

at::Tensor CorpusCounts::score(const State& state) const {
  return state[counts_].new_full({}, 100 * score_of(numbers_in(state, counts_)));
}

Samples CorpusCounts::signature(const State& state) const {
  const auto references = state[references_].item<int64_t>();
  const int64_t each = references / state[State::kSamples].item<int64_t>();
  const bool varies = state[squared_references_].item<int64_t>() != each * references;
  return detail::text_listing(c10::str("nrefs:", varies ? "var" : std::to_string(each),
                                       "|case:", lowercases_ ? "lc" : "mixed", "|", own_settings(),
                                       "|version:devmetrics-", build_info().version));
}

CorpusBleu::CorpusBleu(Setup& setup)
    : CorpusCounts(setup),
      tokenizer_(ops::bleu_tokenizer(option<std::string>("tokenize"))),
      smooth_(option<std::string>("smooth_method")),
      smooth_value_(find_option<double>("smooth_value").value_or(smooth_ == "floor" ? 0.1 : 1)) {
  TORCH_CHECK_VALUE(
      !find_option<double>("smooth_value") || smooth_ == "floor" || smooth_ == "add-k", name(),
      ": smooth_value is for a smooth_method of 'floor' or 'add-k'; leave it out");
  declare_counts(setup, 2 + (2 * checked_order(*this)));
}

void CorpusBleu::add_sample(const Texts::Sample& sample, bool is_raw,
                            std::span<double> counts) const {
  if (!is_raw) return add_counts(sample, counts);
  const auto tokenized = [&](std::u32string_view text) {
    return tokenizer_(cased(ops::without_trailing_space(text)));
  };
  add_counts(ops::in_words(ops::each_changed(sample, tokenized)), counts);
}

double CorpusBleu::score_of(std::span<const double> counts) const {
  if (counts[2] == 0) return 0;
  double logs = 0;
  double halved = 1;
  int orders = 0;
  for (size_t i = 2; i < counts.size(); i += 2, ++orders) {
    const double added = smooth_ == "add-k" && i > 2 ? smooth_value_ : 0;
    double matches = counts[i] + added;
    const double grams = counts[i + 1] + added;
    if (grams == 0 && is_on("effective_order")) break;
    if (grams == 0) return 0;
    if (matches == 0 && smooth_ == "exp") matches = halved /= 2;
    if (matches == 0 && smooth_ == "floor") matches = smooth_value_;
    logs += std::log(matches / grams);
  }
  return std::exp(std::min(1 - (counts[1] / counts[0]), 0.0) + (logs / orders));
}

std::string CorpusBleu::own_settings() const {
  std::ostringstream text;
  text << "eff:" << (is_on("effective_order") ? "yes" : "no")
       << "|tok:" << option<std::string>("tokenize") << "|smooth:" << smooth_;
  if (smooth_ == "floor" || smooth_ == "add-k")
    text << '[' << std::fixed << std::setprecision(2) << smooth_value_ << ']';
  if (const auto ngram = option<int64_t>("ngram"); ngram != 4) text << "|ngram:" << ngram;
  return text.str();
}

}  // namespace devmetrics::builtin
