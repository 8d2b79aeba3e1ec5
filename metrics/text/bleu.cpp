#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>

#include "metrics/text/of_texts.h"
#include "metrics/text/sequences.h"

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
  ops::Ngrams ngrams(sample.candidate, sample.references);
  for (size_t order = 1; 2 * order < counts.size(); ++order) {
    ngrams.lengthen_to(static_cast<int64_t>(order));
    counts[2 * order] += static_cast<double>(ngrams.matches(0, sample.references.size()));
    counts[(2 * order) + 1] += static_cast<double>(ngrams.in_candidate());
  }
}

}  // namespace

BleuCounts::BleuCounts(Setup& setup)
    : OfTexts(setup),
      ngram_(option<int64_t>("ngram")),
      smooth_(option<std::string>("smooth")),
      is_macro_(option<std::string>("average") == "macro") {
  TORCH_CHECK_VALUE(ngram_ >= 1 && ngram_ <= ops::kLongestNgram, name(),
                    ": ngram must be from 1 to ", ops::kLongestNgram, ", but is ", ngram_);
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
  require_tokens(texts);
  std::vector<double> counts(2 + (2 * ngram_));
  double scores = 0;
  for (const Texts::Sample& sample : texts.samples) {
    add_counts(sample, counts);
    if (!is_macro_) continue;
    scores += bleu_of(counts);
    std::ranges::fill(counts, 0);
  }
  delta.add(totals_, at::tensor(is_macro_ ? at::ArrayRef<double>(scores) : counts, at::kDouble));
}

at::Tensor BleuCounts::bleu(const State& state) const {
  const at::Tensor totals = state.sum(totals_);
  if (is_macro_) return totals[0].div(state[State::kSamples]);
  return totals.new_full({}, bleu_of(std::span(totals.const_data_ptr<double>(), totals.numel())));
}

}  // namespace devmetrics::builtin
