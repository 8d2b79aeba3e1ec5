// Decisions with weights or parts on the host, in one loop.
#include <ATen/EmptyTensor.h>

#include <algorithm>
#include <bit>

#include "kernels/cpu/launch.h"
#include "metrics/classes/decisions.h"
#include "metrics/common/shares.h"

namespace devmetrics::builtin {

using kernels::Shares;

bool Decisions::read_shares(const Batch& batch, const ops::LabelShape& shape,
                            std::span<Delta> deltas) const {
  const detail::Partition* partition = deltas.front().partition();
  if (spec().is_multilabel || !ShareViews::can_read(batch, partition)) return false;
  const ops::Series predictions(batch.y_pred, shape.has_scores);
  const ops::Series targets(batch.y, /*has_series=*/false);
  const kernels::DecisionProblem problem = problem_of(predictions, targets, shape, deltas);
  const int64_t part_count = partition != nullptr ? partition->count() : 1;
  // For a large table, a list of the cells that the batch raises costs less.
  if (part_count * problem.cells(problem.counter) > 4 * (batch.y.numel() + 1024)) return false;

  const kernels::cpu::SharedRows found =
      kernels::cpu::run(problem, ShareViews(batch, partition).shares);
  if ((found.faults & kernels::kBadWeight) != 0) fail(weighting().bad);
  if (found.faults != 0) fail(kFaults.at(std::countr_zero(static_cast<unsigned>(found.faults))));
  for (Delta& delta : deltas)
    delta.statistic<Decisions>().add_rows(problem, found.numbers, batch.weights.defined(), delta);
  return true;
}

void Decisions::add_rows(const kernels::DecisionProblem& problem, std::span<const double> rows,
                         bool has_weights, Delta& delta) const {
  const int64_t cells = problem.cells(problem.counter);
  const int64_t width = cells + Shares::kTotals;
  const int64_t parts = std::ssize(rows) / width;
  const auto totals = [&]<class T>(Shares::Total which, T /*of this type*/) {
    at::Tensor each = at::detail::empty_cpu({parts}, c10::CppTypeToScalarType<T>::value);
    T* const out = each.mutable_data_ptr<T>();
    for (int64_t part = 0; part < parts; ++part)
      out[part] = static_cast<T>(rows[(part * width) + cells + which]);
    return each;
  };
  const auto tables = [&]<class T>(T /*of this type*/) {
    at::DimVector sizes = table_shape(problem.classes);
    const int64_t own_cells = c10::multiply_integers(sizes);
    sizes.insert(sizes.begin(), parts);
    at::Tensor each = at::detail::empty_cpu(sizes, c10::CppTypeToScalarType<T>::value);
    T* const out = each.mutable_data_ptr<T>();
    std::fill_n(out, each.numel(), 0);
    const kernels::DecisionTable own{
        nullptr, nullptr, {}, counter_, static_cast<int32_t>(spec().top_k)};
    for (int64_t part = 0; part < parts; ++part) {
      for (int64_t cell = 0; cell < cells; ++cell) {
        const auto amount = static_cast<T>(rows[(part * width) + cell]);
        problem.spread(problem.counter, cell, own,
                       [&](int64_t index) { out[(part * own_cells) + index] += amount; });
      }
    }
    return each;
  };
  has_weights ? delta.add_for_each_part(weighted_counts_, tables(double{}))
              : delta.add_for_each_part(kCounts, tables(int64_t{}));
  weighting().count_parts(totals(Shares::kTargets, int64_t{}),
                          has_weights ? totals(Shares::kWeight, double{}) : at::Tensor(), delta);
}

}  // namespace devmetrics::builtin
