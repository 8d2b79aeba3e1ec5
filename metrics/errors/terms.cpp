#include "metrics/errors/terms.h"

namespace devmetrics::builtin {

Terms::Terms(Setup& setup, Function function, const std::string& bad_values)
    : Fanned(setup, bad_values),
      function_(function),
      total_(setup.declare(StateSpec::sum("total"))) {
  setup.traits().pieces = true;
  accept_weights(setup);
  share_as("terms");
}

void Terms::read_for_all(const Batch& given, std::span<Delta> deltas) const {
  const bool has_parts = deltas.front().partition() != nullptr;
  const Weights weights = weights_of(given, deltas);
  const Batch batch{weights.cleaned(given.y_pred.reshape_as(given.y), 1),
                    weights.cleaned(given.y, 1)};
  screen_inputs(batch, deltas);
  const auto flat = [](const at::Tensor& tensor) {
    return widened(tensor).reshape({tensor.size(0), -1});
  };
  Rows rows{flat(batch.y_pred), flat(batch.y), false};
  rows.squares_fit = rows.y.scalar_type() == at::kDouble && batch.y.scalar_type() != at::kDouble &&
                     batch.y_pred.scalar_type() != at::kDouble;
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Terms>();
    const at::Tensor terms = own.function_(own, rows);
    const at::Tensor counted = weights.applied(terms);
    const at::Tensor total = counted.sum();
    delta.screen(kBadValues, is_not_finite(total));
    has_parts ? delta.add_each(total_, counted.flatten()) : delta.add(total_, total);
    weights ? count(weights.kept, weights.values, delta)
            : delta.count(State::kSamples, terms.numel());
  }
}

}  // namespace devmetrics::builtin
