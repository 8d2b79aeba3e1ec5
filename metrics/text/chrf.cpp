#include "metrics/text/chrf.h"

#include "metrics/text/ngrams.h"
#include "metrics/text/unicode.h"

namespace devmetrics::builtin {

CorpusChrF::CorpusChrF(Setup& setup)
    : CorpusCounts(setup),
      char_order_(option<int64_t>("char_order")),
      word_order_(option<int64_t>("word_order")),
      beta_squared_(option<double>("beta") * option<double>("beta")),
      keeps_spaces_(is_on("whitespace")),
      averages_scores_(is_on("eps_smoothing")) {
  TORCH_CHECK_VALUE(char_order_ <= ops::kLongestNgram, name(), ": char_order must be from 1 to ",
                    ops::kLongestNgram, ", but is ", char_order_);
  TORCH_CHECK_VALUE(word_order_ >= 0 && word_order_ <= ops::kLongestNgram, name(),
                    ": word_order must be from 0 to ", ops::kLongestNgram, ", but is ",
                    word_order_);
  declare_counts(setup, 3 * (char_order_ + word_order_));
}

void CorpusChrF::add_sample(const Texts::Sample& sample, bool is_raw,
                            std::span<double> counts) const {
  TORCH_CHECK_TYPE(is_raw || word_order_ == 0, name(),
                   ": y_pred holds integers, in which it cannot find words; pass strings");
  // A row of counts for each reference.
  std::vector<double> rows(counts.size() * sample.references.size());
  const auto count = [&](const Texts::Sample& symbols, int64_t first, int64_t orders) {
    ops::Ngrams ngrams(symbols);
    for (int64_t order = 1; order <= orders; ++order) {
      ngrams.lengthen_to(order);
      for (size_t i = 0; i < symbols.references.size(); ++i) {
        if (ngrams.in_reference(i) == 0) continue;
        double* const row = &rows[(i * counts.size()) + (3 * (first + order - 1))];
        row[0] = static_cast<double>(ngrams.in_candidate());
        row[1] = static_cast<double>(ngrams.in_reference(i));
        row[2] = static_cast<double>(ngrams.matches(i, 1));
      }
    }
  };
  const auto characters = [&](std::u32string_view text) {
    std::u32string kept = cased(text);
    if (!keeps_spaces_) std::erase_if(kept, ops::is_space);
    return kept;
  };
  is_raw ? count(ops::each_changed(sample, characters), 0, char_order_)
         : count(sample, 0, char_order_);
  if (word_order_ > 0) {
    const auto words = [&](std::u32string_view text) { return ops::with_marks_apart(cased(text)); };
    count(ops::in_words(ops::each_changed(sample, words)), char_order_, word_order_);
  }
  std::span<const double> best(rows.data(), counts.size());
  for (size_t first = counts.size(); first < rows.size(); first += counts.size()) {
    const std::span<const double> row(&rows[first], counts.size());
    if (100 * score_of(row) > 100 * score_of(best)) best = row;
  }
  std::ranges::transform(counts, best, counts.begin(), std::plus());
}

double CorpusChrF::score_of(std::span<const double> counts) const {
  const auto f_score = [&](double precision, double recall) {
    if (precision + recall == 0) return 0.0;
    return (1 + beta_squared_) * precision * recall / ((beta_squared_ * precision) + recall);
  };
  double precisions = 0;
  double recalls = 0;
  double scores = 0;
  double orders = 0;
  for (size_t i = 0; i < counts.size(); i += 3) {
    if (counts[i] == 0 || counts[i + 1] == 0) continue;
    precisions += counts[i + 2] / counts[i];
    recalls += counts[i + 2] / counts[i + 1];
    scores += f_score(counts[i + 2] / counts[i], counts[i + 2] / counts[i + 1]);
    ++orders;
  }
  if (averages_scores_) return scores / static_cast<double>(char_order_ + word_order_);
  return orders == 0 ? 0 : f_score(precisions / orders, recalls / orders);
}

std::string CorpusChrF::own_settings() const {
  return c10::str("eff:", averages_scores_ ? "no" : "yes", "|nc:", char_order_, "|nw:", word_order_,
                  "|space:", keeps_spaces_ ? "yes" : "no",
                  beta_squared_ == 4 ? "" : c10::str("|beta:", option<double>("beta")));
}

}  // namespace devmetrics::builtin
