#include "metrics/errors/pairs.h"
#include "metrics/errors/terms.h"

namespace devmetrics::builtin {
namespace {

/// Of each row. Powers of a row that is divided by it neither overflow nor all underflow.
at::Tensor largest_magnitude(const at::Tensor& rows) {
  return rows.abs().amax(1, /*keepdim=*/true);
}

at::Tensor distances(const Terms& self, const Terms::Rows& rows) {
  const double p = self.option<double>("p");
  const at::Tensor errors = rows.y.sub(rows.y_pred);
  if (p == 1 || std::isinf(p) || (p <= 2 && rows.squares_fit)) return errors.norm(p, 1);
  const at::Tensor scale = largest_magnitude(errors);
  return errors.div(scale.masked_fill(scale.eq(0), 1)).norm(p, 1).mul(scale.flatten());
}

at::Tensor cosines(const Terms& /*self*/, const Terms::Rows& rows) {
  const at::Tensor a =
      rows.squares_fit ? rows.y_pred : rows.y_pred.div(largest_magnitude(rows.y_pred));
  const at::Tensor b = rows.squares_fit ? rows.y : rows.y.div(largest_magnitude(rows.y));
  return a.mul(b).sum(1).div(a.norm(2, 1).mul(b.norm(2, 1)));
}

std::shared_ptr<const Statistic> read_pinballs(Setup& setup) {
  const auto quantile = std::get<double>(setup.setting("quantile"));
  TORCH_CHECK_VALUE(quantile >= 0 && quantile <= 1,
                    "PinballLoss: quantile must be from 0 to 1, but is ", quantile);
  return std::make_shared<Pairs>(setup, Pairs::Term(PairFormula::kPinball, quantile));
}

std::shared_ptr<const Statistic> read_deviances(Setup& setup) {
  const auto power = std::get<double>(setup.setting("power"));
  TORCH_CHECK_VALUE(std::isfinite(power) && (power <= 0 || power >= 1),
                    "TweedieDeviance: power must be at most 0 or at least 1, but is ", power);
  if (power == 0) return std::make_shared<Pairs>(setup, PairFormula::kSquared);
  const Pairs::Term term = power == 1   ? PairFormula::kPoisson
                           : power == 2 ? PairFormula::kGamma
                                        : Pairs::Term(PairFormula::kTweedie, power);
  return std::make_shared<Pairs>(setup, term,
                                 power < 0   ? "a negative y_pred"
                                 : power < 2 ? "a y_pred of 0 or less, or a negative y"
                                             : "a value of 0 or less");
}

at::Tensor mean_deviance(const Pairs& pairs, const State& state) {
  return pairs.mean(state).mul(pairs.option<double>("power") == 0 ? 1 : 2).clamp_min(0);
}

std::shared_ptr<const Statistic> read_distances(Setup& setup) {
  using enum kernels::RowTermsProblem::Term;
  const auto p = std::get<double>(setup.setting("p"));
  TORCH_CHECK_VALUE(p > 0, "MeanPairwiseDistance: p must be positive, but is ", p);
  const bool has_kernel = p <= kernels::RowTermsProblem::kMostPower || std::isinf(p);
  const auto term = p == 1          ? kManhattan
                    : p == 2        ? kEuclidean
                    : std::isinf(p) ? kChebyshev
                                    : kMinkowski;
  return std::make_shared<Terms>(setup, distances, has_kernel ? std::optional(term) : std::nullopt);
}

}  // namespace

Family family::errors() {
  Family all{.name = "errors", .example = "torch.randn(16), torch.randn(16)"};
  const OptionSet of_means{
      "MeanErrorOptions",
      {option::flag("sum_outputs", false, "Divides by the samples, not by all their elements."),
       option::per_output()}};
  const OptionSet of_outputs = output_options();
  const char* const zero_target = "a y of 0, which a relative error divides by";

  all.add({.name = "MeanSquaredError",
           .doc = "The mean of (y - y_pred)² over all elements.",
           .options = of_means,
           .statistic = reads<Pairs>(PairFormula::kSquared),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "RootMeanSquaredError",
           .doc = "The square root of MeanSquaredError.",
           .options = of_means,
           .statistic = reads<Pairs>(PairFormula::kSquared),
           .readout = [](const Pairs& squares,
                         const State& state) { return squares.mean(state).sqrt(); },
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanAbsoluteError",
           .doc = "The mean of |y - y_pred| over all elements.",
           .options = of_means,
           .statistic = reads<Pairs>(PairFormula::kAbsolute),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "ManhattanDistance",
           .doc = "The sum of |y - y_pred|.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kAbsolute),
           .readout = &Pairs::total,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanError",
           .doc = "The mean of y - y_pred.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kSigned),
           .readout = &Pairs::mean});

  all.add({.name = "MaximumAbsoluteError",
           .doc = "The largest |y - y_pred|.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kLargest),
           .readout = &Pairs::largest,
           .better = kLower});

  all.add({.name = "GeometricMeanAbsoluteError",
           .doc = "The geometric mean of |y - y_pred|.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kLogAbsolute),
           .readout = [](const Pairs& logs, const State& state) { return logs.mean(state).exp(); },
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "CanberraMetric",
           .doc = "The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kCanberra),
           .readout = &Pairs::total,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "WaveHedgesDistance",
           .doc = "The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.",
           .options = of_outputs,
           .statistic =
               reads<Pairs>(PairFormula::kWaveHedges, "an unequal pair whose larger value is 0"),
           .readout = &Pairs::total,
           .better = kLower});

  all.add({.name = "FractionalAbsoluteError",
           .doc = "The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kFractionalAbsolute),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = {0, 2}});

  all.add(
      {.name = "FractionalBias",
       .doc = "The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.",
       .options = of_outputs,
       .statistic = reads<Pairs>(PairFormula::kFractionalBias, "an unequal pair that sums to 0"),
       .readout = &Pairs::mean});

  all.add({.name = "MeanAbsoluteRelativeError",
           .doc = "The mean of |y - y_pred| / |y|.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kRelativeAbsolute, zero_target),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanAbsolutePercentageError",
           .doc = "The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kRelativeAbsolute, zero_target),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanNormalizedBias",
           .doc = "The mean of (y - y_pred) / y.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kRelativeSigned, zero_target),
           .readout = &Pairs::mean});

  all.add({.name = "MeanSquaredLogError",
           .doc = "The mean of (log(1 + y) - log(1 + y_pred))² over all elements.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kSquaredLog, "a value of -1 or less"),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero,
           .example = "torch.rand(16), torch.rand(16)"});

  all.add({.name = "PinballLoss",
           .doc = "The mean of max(q e, (q - 1) e), where e is y - y_pred and q is the quantile "
                  "that y_pred predicts.",
           .options = {"PinballOptions", {option::number("quantile", 0.5), option::per_output()}},
           .positional = "quantile",
           .statistic = read_pinballs,
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add(
      {.name = "TweedieDeviance",
       .doc = "The mean deviance of a Tweedie distribution whose mean is y_pred.",
       .options = {"TweedieOptions",
                   {option::number("power", 0,
                                   "0 is the normal distribution, 1 Poisson's, and 2 the gamma."),
                    option::per_output()}},
       .positional = "power",
       .statistic = read_deviances,
       .readout = mean_deviance,
       .better = kLower,
       .sampling = sampled::kFromZero});

  all.add({.name = "WeightedAbsolutePercentageError",
           .doc = "Σ|y - y_pred| / Σ|y|, as a fraction.",
           .options = of_outputs,
           .statistic = reads<Pairs>(PairFormula::kAbsolute, kOverflow, /* with sizes */ true),
           .readout =
               [](const Pairs& errors, const State& state) {
                 const at::Tensor size = errors.total_size(state);
                 return errors.total(state).div(size).masked_fill(size.eq(0), NAN);
               },
           .better = kLower,
           .sampling = sampled::kFromZero,
           .why_nan = "every y is 0"});

  all.add({.name = "MeanPairwiseDistance",
           .doc = "The mean over samples of the p-norm of y - y_pred.",
           .options = {"DistanceOptions", {option::number("p", 2, "The norm.")}},
           .statistic = read_distances,
           .readout = &Terms::mean,
           .better = kLower,
           .sampling = sampled::kFromZero,
           .example = "torch.randn(16, 6), torch.randn(16, 6)"});

  all.add({.name = "CosineSimilarity",
           .doc = "The mean over samples of the cosine between y_pred and y.",
           .statistic = reads<Terms>(cosines, kernels::RowTermsProblem::Term::kCosine,
                                     "a sample of all zeros, which has no direction"),
           .readout = &Terms::mean,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .example = "torch.randn(16, 6), torch.randn(16, 6)"});
  return all;
}

}  // namespace devmetrics::builtin
