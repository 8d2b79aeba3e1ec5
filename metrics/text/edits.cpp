#include "metrics/text/edits.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

#include "metrics/text/levenshtein.h"
#include "metrics/text/tokenizers.h"
#include "metrics/text/unicode.h"

namespace devmetrics::builtin {

Edits::Edits(Setup& setup, Of units)
    : OfTexts(setup),
      of_words_(units == Of::kWords),
      convention_(find_option<std::string>("convention").value_or("")),
      counts_hits_(find_option<bool>("details").value_or(true)),
      edits_(setup.declare(StateSpec::count("edits"))),
      length_(setup.declare(StateSpec::count("length"))) {
  setup.traits().why_nan = "every text was empty";
  if (!counts_hits_) return;
  hits_ = setup.declare(StateSpec::count("hits"));
  candidate_length_ = setup.declare(StateSpec::count("candidate_length"));
}

void Edits::add(const Texts& texts, Delta& delta) const {
  TORCH_CHECK_TYPE(of_words_ || texts.symbols != Texts::Symbols::kStringTokens, name(),
                   ": y_pred holds lists of tokens; pass whole strings, or use WordErrorRate");
  const bool is_raw = texts.symbols == Texts::Symbols::kCharacters;
  const bool as_jiwer = is_raw && convention_ == "jiwer";
  const bool aligns = counts_hits_ && convention_ != "torchmetrics";
  const auto compare = [&](std::u32string_view candidate, std::u32string_view reference,
                           std::span<double> sums) {
    const auto [edits, hits] = aligns ? ops::align(candidate, reference)
                                      : ops::Alignment{ops::edit_distance(candidate, reference)};
    const int64_t longer = std::max(std::ssize(candidate), std::ssize(reference));
    sums[0] += static_cast<double>(edits);
    sums[1] += static_cast<double>(reference.size());
    sums[2] += static_cast<double>(aligns ? hits : longer - edits);
    sums[3] += static_cast<double>(candidate.size());
  };
  const auto totals = summed(texts, 4, [&](const Texts::Sample& sample, std::span<double> sums) {
    const auto& [candidate, references, is_unlisted] = sample;
    TORCH_CHECK_VALUE(references.size() == 1, name(), ": y gives a candidate ", references.size(),
                      " references; give each exactly one");
    if (is_raw && of_words_) {
      using enum ops::Vocabulary::Split;
      ops::Vocabulary vocabulary(candidate.size(), as_jiwer ? kAsJiwer : kAtAnySpace);
      return compare(vocabulary.words_of(candidate), vocabulary.words_of(references[0]), sums);
    }
    as_jiwer ? compare(ops::stripped(candidate), ops::stripped(references[0]), sums)
             : compare(candidate, references[0], sums);
  });
  const std::array slots{edits_, length_, hits_, candidate_length_};
  for (size_t i = 0; i < (counts_hits_ ? 4 : 2); ++i)
    delta.count(slots.at(i), static_cast<int64_t>(totals[i]));
}

at::Tensor Edits::rate(const State& state) const {
  return state[edits_].to(at::kDouble).div(state[length_]);
}

at::Tensor Edits::match_error_rate(const State& state) const {
  return state[edits_].to(at::kDouble).div(state[edits_] + state[hits_]);
}

at::Tensor Edits::information_preserved(const State& state) const {
  const at::Tensor hits = state[hits_].to(at::kDouble);
  // An empty side preserves nothing of the other.
  return (hits * hits / state[length_] / state[candidate_length_])
      .masked_fill(hits.eq(0) & state[edits_].gt(0), 0);
}

Samples Edits::details(const State& state) const {
  TORCH_CHECK_VALUE(counts_hits_, name(),
                    ": the texts were not aligned; construct it with details=True");
  const at::Tensor hits = state[hits_].to(at::kDouble);
  const at::Tensor insertions = state[edits_] - (state[length_] - hits);
  const at::Tensor deletions = state[edits_] - (state[candidate_length_] - hits);
  const at::Tensor preserved = information_preserved(state);
  return {{},
          at::stack({hits, state[edits_] - insertions - deletions, deletions, insertions,
                     match_error_rate(state), 1 - preserved, preserved})};
}

}  // namespace devmetrics::builtin
