#include <ATen/ops/tensor.h>
#include <algorithm>
#include <cmath>

#include "devmetrics/metrics/text.h"
#include "ops/option_checks.h"
#include "ops/sequences.h"

namespace devmetrics::metrics {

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

double bleu_of(std::span<const double> counts, const BleuOptions& options) {
  if (counts[2] == 0) return 0;
  double log_precisions = 0;
  for (int64_t order = 1; order <= options.ngram; ++order) {
    const double matches = counts[2 * order];
    const double grams = std::max(counts[(2 * order) + 1], options.smooth == "smooth2" ? 0.0 : 1.0);
    const double added = order > 1 && options.smooth.ends_with("smooth2") ? 1 : 0;
    log_precisions += std::log(
        (matches == 0 && options.smooth == "smooth1" ? 0.1 : matches + added) / (grams + added));
  }
  return std::exp(std::min(1 - (counts[1] / counts[0]), 0.0) +
                  (log_precisions / static_cast<double>(options.ngram)));
}

}  // namespace

Bleu::Bleu(const Options& options) : MetricOf("Bleu", options) {
  TORCH_CHECK_VALUE(options.ngram >= 1 && options.ngram <= ops::kLongestNgram, name(),
                    ": ngram must be from 1 to ", ops::kLongestNgram, ", but is ", options.ngram);
  ops::index_named(name(), "smooth", options.smooth,
                   std::array{"no_smooth", "smooth1", "smooth2", "nltk_smooth2"});
  ops::index_named(name(), "average", options.average, std::array{"macro", "micro"});
  totals_ = declare(StateSpec::sum(
      "totals", std::vector<int64_t>{options.average == "macro" ? 1 : 2 + (2 * options.ngram)}));
}

void Bleu::add(const Texts& texts, State& state) const {
  require_tokens(texts);
  const bool is_macro = options().average == "macro";
  std::vector<double> counts(2 + (2 * options().ngram));
  double scores = 0;
  for (const Texts::Sample& sample : texts.samples) {
    add_counts(sample, counts);
    if (!is_macro) continue;
    scores += bleu_of(counts, options());
    std::ranges::fill(counts, 0);
  }
  state.add(totals_, at::tensor(is_macro ? at::ArrayRef<double>(scores) : counts, at::kDouble));
}

at::Tensor Bleu::finish(const State& state) const {
  const at::Tensor totals = state.sum(totals_);
  if (options().average == "macro") return totals[0].div(state[State::kSamples]);
  return totals.new_full(
      {}, bleu_of(std::span(totals.const_data_ptr<double>(), totals.numel()), options()));
}

}  // namespace devmetrics::metrics
