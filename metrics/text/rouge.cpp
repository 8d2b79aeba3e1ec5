#include <ATen/ops/tensor.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "metrics/text/of_texts.h"
#include "metrics/text/sequences.h"

namespace devmetrics::builtin {
namespace {

struct Overlap {
  int64_t matches = 0;
  int64_t in_candidate = 0;
  int64_t in_reference = 0;

  double share_of(int64_t whole) const {
    return whole > 0 ? static_cast<double>(matches) / static_cast<double>(whole) : 0;
  }
  double precision() const { return share_of(in_candidate); }
  double recall() const { return share_of(in_reference); }
};

Overlap overlap_of(const Texts::Sample& sample, const ops::Ngrams& ngrams, bool of_subsequence,
                   bool takes_best) {
  Overlap all;
  for (size_t i = 0; i < sample.references.size(); ++i) {
    const std::u32string& reference = sample.references[i];
    const Overlap one =
        of_subsequence
            ? Overlap{ops::common_subsequence(sample.candidate, reference),
                      std::ssize(sample.candidate), std::ssize(reference)}
            : Overlap{ngrams.matches(i, 1), ngrams.in_candidate(), ngrams.in_reference(i)};
    if (!takes_best) {
      all = {all.matches + one.matches, all.in_candidate + one.in_candidate,
             all.in_reference + one.in_reference};
    } else if (one.recall() > all.recall()) {
      all = one;
    }
  }
  return all;
}

}  // namespace

RougeScores::RougeScores(Setup& setup)
    : OfTexts(setup),
      takes_best_(option<std::string>("multiref") == "best"),
      alpha_(option<double>("alpha")) {
  TORCH_CHECK_VALUE(alpha_ >= 0 && alpha_ <= 1, name(), ": alpha must be from 0 to 1, but is ",
                    alpha_);
  const std::optional<int64_t> ngram = find_option<int64_t>("ngram");
  const std::string variants =
      ngram ? std::to_string(*ngram) : find_option<std::string>("variants").value_or("L");
  std::istringstream list(variants + ",");
  for (std::string variant; std::getline(list, variant, ',');) {
    int64_t& order = orders_.emplace_back();
    std::from_chars(variant.data(), variant.data() + variant.size(), order);
    TORCH_CHECK_VALUE(variant == "L" || (order >= 1 && order <= ops::kLongestNgram &&
                                         variant == std::to_string(order)),
                      name(), ": an ngram must be from 1 to ", ops::kLongestNgram,
                      ", or in variants 'L', but is '", variant, "'");
  }
  std::ranges::sort(orders_, {}, [](int64_t order) { return std::pair(order == 0, order); });
  orders_.erase(std::ranges::unique(orders_).begin(), orders_.end());
  std::vector<std::string> names;
  for (const int64_t order : orders_) {
    for (const char* part : {"-P", "-R", "-F"})
      names.push_back("Rouge-" + (order == 0 ? "L" : std::to_string(order)) + part);
  }
  totals_ = setup.declare(StateSpec::sum("totals", std::vector<int64_t>{std::ssize(names)}));
  setup.traits().value_names = std::move(names);
}

void RougeScores::add(const Texts& texts, Delta& delta) const {
  require_tokens(texts);
  std::vector<double> totals(3 * orders_.size());
  for (const Texts::Sample& sample : texts.samples) {
    ops::Ngrams ngrams(sample.candidate, sample.references);
    for (size_t i = 0; i < orders_.size(); ++i) {
      ngrams.lengthen_to(orders_[i]);
      const Overlap overlap = overlap_of(sample, ngrams, orders_[i] == 0, takes_best_);
      if (overlap.matches == 0) continue;
      totals[3 * i] += overlap.precision();
      totals[(3 * i) + 1] += overlap.recall();
      totals[(3 * i) + 2] += overlap.precision() * overlap.recall() /
                             (((1 - alpha_) * overlap.precision()) + (alpha_ * overlap.recall()));
    }
  }
  delta.add(totals_, at::tensor(totals, at::kDouble));
}

}  // namespace devmetrics::builtin
