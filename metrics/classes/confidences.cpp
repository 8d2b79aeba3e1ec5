#include "metrics/classes/confidences.h"

#include <ATen/ops/stack.h>

#include "ops/sum.h"

namespace devmetrics::builtin {

Confidences::Confidences(Setup& setup)
    : Labelled(setup, Needs::kScores),
      bins_(option<int64_t>("bins")),
      sums_(setup.declare(StateSpec::sum("sums", StateSpec::kFromFirstBatch))) {
  TORCH_CHECK_VALUE(bins_ > 0 && bins_ <= 1000000, name(),
                    ": bins must be from 1 to a million, but is ", bins_);
  accept_weights(setup, /*keeps_total=*/false);
  setup.traits().pieces = true;
  share_as("confidences", bins_, spec().ignore_index, has_classes_last());
}

bool Confidences::read_whole(const Batch& given, std::span<Delta> deltas) const {
  for (Delta& delta : deltas) delta.shape(sums_, {3, bins_});
  return read_probabilities(
      given,
      {{}, kernels::ProbabilityProblem::Statistic::kCalibration, static_cast<int>(bins_), 0, 0},
      sums_, deltas);
}

void Confidences::read(const Batch& given, Delta& delta) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, delta);
  const Weights weights = weights_of(batch, {&delta, 1});
  const ops::Targets targets(spec(), batch.y, shape.classes, weights.kept);
  const at::ScalarType real = ops::widest_float(delta.device());
  at::Tensor scores = batch.y_pred.is_floating_point() ? batch.y_pred : batch.y_pred.to(real);
  if (spec().ignore_index || weights) {
    const at::Tensor ignored = targets.kept.eq(0);
    scores = scores.masked_fill(
        shape.has_scores ? ignored.unsqueeze(1) : ignored.reshape(scores.sizes()), 0);
  }
  screen({scores.ne(scores), targets.bad, scores.lt(0).bitwise_or(scores.gt(1))}, {&delta, 1});
  const at::Tensor confidence = (shape.has_scores ? scores.amax(1) : scores).flatten().to(real);
  const at::Tensor is_right =
      shape.has_scores ? scores.argmax(1).eq(targets.labels) : targets.labels;
  const at::Tensor kept = weights.applied(targets.kept.to(real)).flatten();
  const at::Tensor bin = confidence.mul(bins_).to(at::kLong).clamp(0, bins_ - 1);
  const at::Tensor terms = at::stack({kept, confidence.mul(kept), kept.mul(is_right.flatten())});
  if (delta.partition() == nullptr) {
    delta.add(sums_, terms.new_zeros({3, bins_}).scatter_add_(1, bin.expand_as(terms), terms));
  } else {
    for (const int64_t row : {0, 1, 2})
      delta.scatter(sums_, {3, bins_}, bin.add(row * bins_), terms[row]);
  }
  delta.add_each(State::kSamples, targets.kept.flatten());
}

}  // namespace devmetrics::builtin
