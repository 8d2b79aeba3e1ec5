#include "metrics/errors/terms.h"

namespace devmetrics::builtin {

Terms::Terms(Setup& setup, Function function, const std::string& bad_values)
    : Fanned(setup, bad_values),
      function_(function),
      total_(setup.declare(StateSpec::sum("total"))) {
  setup.traits().pieces = true;
  share_as("terms");
}

void Terms::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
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
    const at::Tensor total = terms.sum();
    delta.screen(kBadValues, is_not_finite(total));
    delta.add(total_, total);
    delta.count(State::kSamples, terms.numel());
  }
}

}  // namespace devmetrics::builtin
