#include <ATen/TensorOperators.h>

#include "metrics/errors/pairs.h"

namespace devmetrics::builtin {
namespace {

at::Tensor r2_score(const Pairs& pairs, const State& state) {
  const Pairs::Moments m = pairs.moments(state);
  const at::Tensor squared_error = m.aa + (m.count * m.a_mean * m.a_mean);
  return pairs.of_outputs((1 - (squared_error / m.yy)).masked_fill(m.yy.le(0), NAN));
}

at::Tensor explained_variance(const Pairs& pairs, const State& state) {
  const Pairs::Moments m = pairs.moments(state);
  return pairs.of_outputs((1 - (m.aa / m.yy)).masked_fill(m.yy.le(0), NAN));
}

at::Tensor pearson_correlation(const Pairs& pairs, const State& state) {
  const Pairs::Moments m = pairs.moments(state);
  const at::Tensor spread = m.aa.sqrt() * m.yy.sqrt();
  return pairs.of_outputs((m.ay / spread).clamp(-1, 1).masked_fill(spread.eq(0), NAN));
}

at::Tensor concordance(const Pairs& pairs, const State& state) {
  const Pairs::Moments m = pairs.moments(state);
  const at::Tensor freedom = m.count - (pairs.is_on("unbiased") ? 1 : 0);
  const at::Tensor shared = 2 * (m.yy - m.ay);  // twice the covariance, times the freedom
  const at::Tensor scores = shared / (shared + m.aa + (freedom * m.a_mean * m.a_mean));
  return pairs.of_outputs(scores.clamp(-1, 1).masked_fill(freedom.le(0), NAN));
}

}  // namespace

Family family::fit() {
  Family all{.name = "fit",
             .example = "torch.randn(16), torch.randn(16)",
             .includes = {"devmetrics/metrics/errors.h"}};

  all.add({.name = "R2Score",
           .doc = "1 - Σ(y - y_pred)² / Σ(y - mean y)². For (B, outputs, ...), the mean over the "
                  "outputs where it is defined.",
           .options = output_options(),
           .statistic = reads<Pairs>(PairFormula::kResidualMoments),
           .readout = r2_score,
           .better = kHigher,
           .sampling = sampled::kUpToOne,
           .why_nan = "y is constant, or there is only one sample"});

  all.add({.name = "ExplainedVariance",
           .doc = "1 - Var(y - y_pred) / Var(y). For (B, outputs, ...), the mean over the outputs "
                  "where it is defined.",
           .options = output_options(),
           .statistic = reads<Pairs>(PairFormula::kResidualMoments),
           .readout = explained_variance,
           .better = kHigher,
           .sampling = sampled::kUpToOne,
           .why_nan = "y is constant, or there is only one sample"});

  all.add({.name = "PearsonCorrelation",
           .doc = "The linear correlation of y_pred and y. For (B, outputs, ...), the mean over "
                  "the outputs where it is defined.",
           .options = output_options(),
           .statistic = reads<Pairs>(PairFormula::kMoments),
           .readout = pearson_correlation,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .why_nan = "y_pred or y is constant, or there is only one sample"});

  all.add(
      {.name = "ConcordanceCorrelation",
       .doc = "Lin's 2 Cov(y_pred, y) / (Var(y_pred) + Var(y) + (mean y_pred - mean y)²). For (B, "
              "outputs, ...), the mean over the outputs where it is defined.",
       .options =
           {"ConcordanceOptions",
            {option::flag(
                 "unbiased", true,
                 "Variances divide by n - 1, as in torchmetrics, or else by n, as in Lin's paper."),
             option::per_output()}},
       .statistic = reads<Pairs>(PairFormula::kResidualMoments),
       .readout = concordance,
       .better = kHigher,
       .sampling = sampled::kCorrelation,
       .why_nan = "y_pred and y are the same constant, or there is only one sample"});
  return all;
}

}  // namespace devmetrics::builtin
