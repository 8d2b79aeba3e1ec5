#include "metrics/text/of_texts.h"
#include "metrics/text/sequences.h"

namespace devmetrics::builtin {

Edits::Edits(Setup& setup, Of units)
    : OfTexts(setup),
      of_words_(units == Of::kWords),
      edits_(setup.declare(StateSpec::count("edits"))),
      length_(setup.declare(StateSpec::count("length"))) {
  setup.traits().why_nan = "every text was empty";
}

void Edits::add(const Texts& texts, Delta& delta) const {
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
  delta.count(edits_, edits);
  delta.count(length_, length);
}

at::Tensor Edits::rate(const State& state) const {
  return state[edits_].to(at::kDouble).div(state[length_]);
}

}  // namespace devmetrics::builtin
