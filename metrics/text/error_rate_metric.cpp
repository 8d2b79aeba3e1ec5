#include "devmetrics/metrics/text.h"
#include "ops/sequences.h"

namespace devmetrics::metrics::detail {

ErrorRateMetric::ErrorRateMetric(std::string name, Settings settings, const Placement& placement,
                                 bool of_words)
    : TextMetric(std::move(name), std::move(settings), placement), of_words_(of_words) {
  explain_nan("every text was empty");
}

void ErrorRateMetric::add(const Texts& texts, State& state) const {
  TORCH_CHECK_TYPE(of_words_ || texts.symbols != Texts::Symbols::kStringTokens, name(),
                   ": y_pred holds lists of tokens; pass whole strings, or use WordErrorRate");
  const bool splits = of_words_ && texts.symbols == Texts::Symbols::kCharacters;
  int64_t edits = 0;
  int64_t length = 0;
  for (const auto& [candidate, references, is_unlisted] : texts.samples) {
    TORCH_CHECK_VALUE(references.size() == 1, name(), ": y gives a candidate ", references.size(),
                      " references; give each exactly one");
    const auto [ours, theirs] =
        splits ? ops::words_of(candidate, references[0]) : std::pair(candidate, references[0]);
    edits += ops::edit_distance(ours, theirs);
    length += std::ssize(theirs);
  }
  state[edits_].add_(edits);
  state[length_].add_(length);
}

at::Tensor ErrorRateMetric::finish(const State& state) const {
  return state[edits_].to(at::kDouble).div(state[length_]);
}

}  // namespace devmetrics::metrics::detail
