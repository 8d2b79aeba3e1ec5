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

at::Tensor squared_log_errors(const Terms& /*self*/, const Terms::Rows& rows) {
  return rows.y.log1p().sub_(rows.y_pred.log1p()).square_();
}

std::shared_ptr<const Statistic> read_distances(Setup& setup) {
  auto terms = std::make_shared<Terms>(setup, distances);
  const double p = terms->option<double>("p");
  TORCH_CHECK_VALUE(p > 0, terms->name(), ": p must be positive, but is ", p);
  return terms;
}

}  // namespace

Family family::errors() {
  Family all{.name = "errors", .example = "torch.randn(16), torch.randn(16)"};
  const OptionSet of_means{
      "MeanErrorOptions",
      {option::flag("sum_outputs", false, "Divides by the samples, not by all their elements.")}};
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
           .statistic = reads<Pairs>(PairFormula::kAbsolute),
           .readout = &Pairs::total,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanError",
           .doc = "The mean of y - y_pred.",
           .statistic = reads<Pairs>(PairFormula::kSigned),
           .readout = &Pairs::mean});

  all.add({.name = "MaximumAbsoluteError",
           .doc = "The largest |y - y_pred|.",
           .statistic = reads<Pairs>(PairFormula::kLargest),
           .readout = &Pairs::largest,
           .better = kLower});

  all.add({.name = "GeometricMeanAbsoluteError",
           .doc = "The geometric mean of |y - y_pred|.",
           .statistic = reads<Pairs>(PairFormula::kLogAbsolute),
           .readout = [](const Pairs& logs, const State& state) { return logs.mean(state).exp(); },
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "CanberraMetric",
           .doc = "The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.",
           .statistic = reads<Pairs>(PairFormula::kCanberra),
           .readout = &Pairs::total,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "WaveHedgesDistance",
           .doc = "The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.",
           .statistic =
               reads<Pairs>(PairFormula::kWaveHedges, "an unequal pair whose larger value is 0"),
           .readout = &Pairs::total,
           .better = kLower});

  all.add({.name = "FractionalAbsoluteError",
           .doc = "The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.",
           .statistic = reads<Pairs>(PairFormula::kFractionalAbsolute),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = {0, 2}});

  all.add(
      {.name = "FractionalBias",
       .doc = "The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.",
       .statistic = reads<Pairs>(PairFormula::kFractionalBias, "an unequal pair that sums to 0"),
       .readout = &Pairs::mean});

  all.add({.name = "MeanAbsoluteRelativeError",
           .doc = "The mean of |y - y_pred| / |y|.",
           .statistic = reads<Pairs>(PairFormula::kRelativeAbsolute, zero_target),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanAbsolutePercentageError",
           .doc = "The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.",
           .statistic = reads<Pairs>(PairFormula::kRelativeAbsolute, zero_target),
           .readout = &Pairs::mean,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add({.name = "MeanNormalizedBias",
           .doc = "The mean of (y - y_pred) / y.",
           .statistic = reads<Pairs>(PairFormula::kRelativeSigned, zero_target),
           .readout = &Pairs::mean});

  all.add({.name = "MeanSquaredLogError",
           .doc = "The mean of (log(1 + y) - log(1 + y_pred))² over all elements.",
           .statistic =
               reads<Terms>(squared_log_errors, "a value of -1 or less", Terms::For::kEachElement),
           .readout = &Terms::mean,
           .better = kLower,
           .sampling = sampled::kFromZero,
           .example = "torch.rand(16), torch.rand(16)"});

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
           .statistic = reads<Terms>(cosines, "a sample of all zeros, which has no direction"),
           .readout = &Terms::mean,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .example = "torch.randn(16, 6), torch.randn(16, 6)"});
  return all;
}

}  // namespace devmetrics::builtin
