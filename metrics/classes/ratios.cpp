#include "metrics/classes/ratios.h"

#include "metrics/common/cases.h"

namespace devmetrics::builtin {

std::optional<double> zero_division_of(const Statistic& metric) {
  const std::optional<double> fill = metric.find_option<double>("zero_division");
  TORCH_CHECK_VALUE(!fill || fill == 0 || fill == 1, metric.name(),
                    ": zero_division must be 0, 1 or unset, but is ", *fill);
  return fill;
}

Ratio::Ratio(Setup& setup, const Labelled& metric, const Kind& kind)
    : metric_(metric),
      formula_(kind.formula),
      average_(metric.find_option<std::string>("average").value_or(kind.average)),
      zero_division_(zero_division_of(metric)),
      needs_target_(metric.is_on("per_sample") && !zero_division_) {
  const std::string& name = metric.name();
  TORCH_CHECK_VALUE(!averages_samples() || metric.spec().is_multilabel, name,
                    ": average='samples' is for multilabel input; set is_multilabel");
  TORCH_CHECK_VALUE(
      !averages_samples() || (!metric.is_on("per_sample") && metric.first_class(2) == 0), name,
      ": average='samples' scores the labels of each pixel, and goes with neither per_sample nor "
      "include_background=False; for the mean of cases, set per_sample=True and average='macro'");
  setup.traits().why_nan =
      std::string(needs_target_ ? "the class was a target in no sample" : kind.why_undefined) +
      "; set zero_division, where there is that option, to give such a class a score";
}

at::Tensor Ratio::of(const ClassCounts& counts) const {
  const auto [numerator, denominator] = formula_(metric_, counts);
  return numerator.div(denominator)
      .masked_fill((needs_target_ ? counts.actual : denominator).eq(0),
                   zero_division_.value_or(NAN));
}

at::Tensor Ratio::averaged(const ClassCounts& counts, bool is_binary) const {
  const int64_t first = metric_.first_class(counts.hits.size(-1));
  const auto scored = [&](const at::Tensor& each, double fill) {
    return metric_.without_ignored(each, fill).slice(-1, first);
  };
  if (average_ == "micro") {
    const auto total = [&](const at::Tensor& each) { return scored(each, 0).sum(-1); };
    return of(
        {total(counts.hits), total(counts.predicted), total(counts.actual), total(counts.total)});
  }
  at::Tensor scores = scored(of(counts), NAN);
  if (is_binary && (average_ == "per_class" || average_ == "auto")) return scores.select(-1, -1);
  if (average_ == "per_class" || average_ == "none") return scores;
  return means_of_defined(scores,
                          average_ == "weighted" ? counts.actual.slice(-1, first) : at::Tensor());
}

Ratios::Ratios(Setup& setup, const Ratio::Kind& kind)
    : Decisions(setup, Counter::kPerClass), ratio_(setup, *this, kind) {
  if (ratio_.averages_samples()) keep_row_scores(setup);
}

at::Tensor Ratios::averaged(const State& state) const {
  if (ratio_.averages_samples()) return mean_row_score(state);
  return ratio_.averaged(class_counts(state), is_binary(state));
}

OptionSet label_options() {
  return {"LabelOptions",
          {option::num_classes(), option::threshold(), option::ignore_index(),
           option::is_multilabel(), option::class_dim()}};
}

}  // namespace devmetrics::builtin
