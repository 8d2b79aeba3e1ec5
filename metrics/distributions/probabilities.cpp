#include "metrics/distributions/probabilities.h"

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

Probabilities::Probabilities(Setup& setup, Loss loss)
    : Labelled(setup, Needs::kScores), loss_(loss), total_(setup.declare(StateSpec::sum("total"))) {
  TORCH_CHECK_VALUE(find_option<double>("eps").value_or(0) < 0.5, name(),
                    ": eps must be below 0.5, but is ", option<double>("eps"));
  accept_weights(setup);
  setup.traits().pieces = true;
}

bool Probabilities::read_whole(const Batch& given, std::span<Delta> deltas) const {
  using enum kernels::ProbabilityProblem::Statistic;
  const double eps = find_option<double>("eps").value_or(0);
  const kernels::ProbabilityProblem problem{{},
                                            loss_ == Loss::kBrier ? kBrier : kLogLoss,
                                            0,
                                            -std::log1p(-eps),
                                            -std::log(eps),
                                            is_on("logits")};
  return (!problem.takes_logits || loss_ == Loss::kBrier) &&
         read_probabilities(given, problem, total_, deltas);
}

void Probabilities::read(const Batch& given, Delta& delta) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, delta);
  const Weights weights = weights_of(batch, {&delta, 1});
  const ops::Targets targets(spec(), batch.y, shape.classes, weights.kept);
  at::Tensor shares = shape.has_scores ? batch.y_pred : batch.y_pred.reshape(batch.y.sizes());
  if (!shares.is_floating_point() || is_on("logits")) shares = widened(shares);
  if (is_on("logits")) shares = shape.has_scores ? shares.softmax(1) : shares.sigmoid();
  const at::Tensor least = shape.has_scores ? shares.amin(1) : shares;
  const at::Tensor most = shape.has_scores ? shares.amax(1) : shares;
  // XLA's extremes pass over NaN.
  const at::Tensor nans =
      shares.is_xla() && shape.has_scores ? shares.ne(shares).any(1) : most.ne(most);
  screen({nans.bitwise_and(targets.kept), targets.bad,
          least.lt(0).bitwise_or(most.gt(1)).bitwise_and(targets.kept)},
         {&delta, 1});
  const at::Tensor terms = losses(shares, targets.labels, shape.has_scores).where(targets.kept, 0);
  delta.add_each(total_, weights.applied(terms).flatten());
  count(targets.kept, weights.values, delta);
}

at::Tensor Probabilities::losses(const at::Tensor& shares, const at::Tensor& labels,
                                 bool has_scores) const {
  if (loss_ == Loss::kBrier) {
    if (!has_scores) return widened(shares).sub(labels).square();
    const at::Tensor places = labels.unsqueeze(1);
    const at::Tensor wide = widened(shares);
    const at::Tensor total = wide.scatter(1, places, wide.gather(1, places).sub(1)).square().sum(1);
    return shares.size(1) == 2 ? total.div(2) : total;  // the same as from the share of class 1
  }
  const double eps = find_option<double>("eps").value_or(0);
  const at::Tensor own =
      widened(has_scores ? shares.gather(1, labels.unsqueeze(1)).squeeze(1) : shares);
  const at::Tensor logs = has_scores ? own.log() : own.log().where(labels.gt(0), own.neg().log1p());
  return (eps > 0 ? logs.clamp(std::log(eps), std::log1p(-eps)) : logs).neg();
}

}  // namespace devmetrics::builtin
