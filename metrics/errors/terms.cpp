#include "metrics/errors/terms.h"

#include <numeric>

#include "kernels/cpu/launch.h"
#include "metrics/common/tile_sums.h"
#include "metrics/errors/pair_forms.h"

namespace devmetrics::builtin {

Terms::Terms(Setup& setup, Function function, std::optional<kernels::RowTermsProblem::Term> fused,
             const std::string& bad_values)
    : Fanned(setup, bad_values),
      function_(function),
      fused_(fused),
      total_(setup.declare(StateSpec::sum("total"))) {
  setup.traits().pieces = true;
  accept_weights(setup);
  share_as("terms");
}

bool Terms::read_whole(const Batch& batch, std::span<Delta> deltas) const {
  const auto is_readable = [](const at::Tensor& each) {
    return ops::can_fuse(each) && ops::fits_float(each.scalar_type());
  };
  const auto has_kernel = [](const Delta& each) {
    return each.statistic<Terms>().fused_.has_value();
  };
  if (!is_readable(batch.y_pred) || !is_readable(batch.y) ||
      !std::ranges::all_of(deltas, has_kernel))
    return false;
  ops::RowViews views(batch.y_pred, batch.y);
  kernels::RowTermsProblem& problem = views.problem;
  SumsWriter writer;
  for (size_t i = 0; i < deltas.size(); ++i) {
    using enum SumsWriter::Kind;
    const auto& own = deltas[i].statistic<Terms>();
    problem.term = own.fused_.value_or(problem.term);
    problem.power = own.find_option<double>("p").value_or(0);
    const SumsWriter::Columns columns{
        {State::kSamples, 0, kCount}, {total_, 1, kReal}, {kBadValues, 1, kNanFlag}};
    if (batch.y.is_cpu()) {
      std::vector<double> terms(problem.rows);
      kernels::cpu::run(problem, terms.data());
      const double total = std::reduce(terms.begin(), terms.end());
      if (!std::isfinite(total)) return false;
      writer.add(i, columns, {static_cast<double>(problem.rows), total});
      continue;
    }
    const ops::DeviceLaunch launch(batch.y.device(), name());
    const at::Tensor tiles = SumsWriter::tiles_for(batch.y, problem.rows, 2);
    launch.run(&kernels::DeviceKernels::sum_row_terms, problem, tiles.size(0),
               tiles.mutable_data_ptr<double>());
    writer.add(i, columns, tiles, launch);
  }
  std::move(writer).hand_to(deltas);
  return true;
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
