#include "metrics/classes/ratios.h"

namespace devmetrics::builtin {

Ratios::Ratios(Setup& setup, Formula formula, const std::string& why_undefined, const char* average)
    : Decisions(setup, Counter::kPerClass),
      formula_(formula),
      average_(find_option<std::string>("average").value_or(average)),
      zero_division_(find_option<double>("zero_division")) {
  TORCH_CHECK_VALUE(average_ != "samples" || spec().is_multilabel, name(),
                    ": average='samples' is for multilabel input; set is_multilabel");
  const double fill = zero_division_.value_or(0);
  TORCH_CHECK_VALUE(fill == 0 || fill == 1, name(),
                    ": zero_division must be 0, 1 or unset, but is ", fill);
  if (average_ == "samples") keep_row_scores(setup);
  setup.traits().why_nan =
      why_undefined +
      "; set zero_division, where there is that option, to give such a class a score";
}

at::Tensor Ratios::score_rows(const ClassCounts& counts) const {
  const auto [numerator, denominator] = formula_(*this, counts);
  return numerator.div(denominator).masked_fill(denominator.eq(0), zero_division_.value_or(NAN));
}

at::Tensor Ratios::averaged(const State& state) const {
  if (average_ == "samples") return mean_row_score(state);
  const ClassCounts counts = class_counts(state);
  if (average_ == "micro") {
    const auto total = [&](const at::Tensor& each) { return without_ignored(each, 0).sum(); };
    return score_rows(
        {total(counts.hits), total(counts.predicted), total(counts.actual), total(counts.total)});
  }
  at::Tensor scores = without_ignored(score_rows(counts));
  if (is_binary(state) && (average_ == "per_class" || average_ == "auto")) return scores[1];
  if (average_ == "per_class" || average_ == "none") return scores;
  return mean_of_defined(scores, average_ == "weighted" ? counts.actual : at::Tensor());
}

OptionSet label_options() {
  return {"LabelOptions",
          {option::num_classes(), option::threshold(), option::ignore_index(),
           option::is_multilabel()}};
}

}  // namespace devmetrics::builtin
