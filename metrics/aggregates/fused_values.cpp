// How Values reads a batch with the fused kernels.
#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/aggregates/values.h"
#include "metrics/common/tile_sums.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

using kernels::ValuesProblem;
using Reduction = ValuesProblem::Reduction;

/// A batch as the kernels read it. Each row of its one or more columns is a sample.
struct ValueViews {
  explicit ValueViews(const Batch& batch)
      : table(batch.y_pred.dim() > 2 ? batch.y_pred.flatten(1) : batch.y_pred),
        problem{ops::view_of(table), batch.y.defined() ? ops::view_of(batch.y) : kernels::View{},
                table.dim() > 0 ? table.size(0) : 1, table.dim() > 1 ? table.size(1) : 1,
                Reduction::kSums} {
    std::swap(problem.values.strides[1], problem.values.strides[kernels::kViewRank - 1]);
  }

  at::Tensor table;
  ValuesProblem problem;
};

/// A single column, as a row.
kernels::View as_row(kernels::View column) {
  std::swap(column.strides[0], column.strides[kernels::kViewRank - 1]);
  return column;
}

double sum_of_pairs(kernels::PairFormula formula, const kernels::View& x, const kernels::View& y,
                    int64_t count) {
  const auto is_wide = [](const kernels::View& view) {
    return view.dtype != kernels::Dtype::kFloat && element_size(view.dtype) > 2;
  };
  return kernels::cpu::run(
             kernels::PairProblem{
                 as_row(x), as_row(y), 1, 1, count, is_wide(x) || is_wide(y), 1, {formula}})
      .front()
      .a;
}

/// Empty where tensor ops must look closer. `summary` is of the values, once it is needed.
SumsWriter::Row sums_on_host(const ValuesProblem& problem, const Batch& batch,
                             std::optional<kernels::Summary>& summary) {
  const auto rows = static_cast<double>(problem.rows);
  const bool has_weights = problem.weights.data != nullptr;
  if (problem.reduction == Reduction::kSums && problem.columns > 1) {
    const std::vector<double> sums = kernels::cpu::run(problem).numbers;
    return {sums.begin(), sums.end()};
  }
  if (has_weights) {
    if (problem.reduction != Reduction::kSums) return {};
    const auto [total, least, greatest] = ops::summary_of(batch.y);
    if (!(least > 0)) {
      const std::vector<double> sums = kernels::cpu::run(problem).numbers;
      return {sums.begin(), sums.end()};
    }
    return {rows, batch.y.dim() > 0 ? total : total * rows,
            sum_of_pairs(kernels::PairFormula::kProduct, problem.values, problem.weights,
                         problem.rows)};
  }
  if (!summary) summary = ops::summary_of(batch.y_pred);
  if (!std::isfinite(summary->sum)) return {};
  if (problem.reduction == Reduction::kSums) return {rows, rows, summary->sum};
  if (problem.reduction != Reduction::kSumsOfLogs)
    return {rows, rows,
            problem.reduction == Reduction::kLeast ? summary->least : summary->greatest};
  if (problem.columns > 1 || summary->least <= 0) return {};
  static constexpr float kZero = 0;
  const kernels::View zeros{&kZero, {}, kernels::Dtype::kFloat, {}};
  return {rows, rows,
          sum_of_pairs(kernels::PairFormula::kLogAbsolute, zeros, problem.values, problem.rows)};
}

}  // namespace

bool Values::read_whole(const Batch& batch, std::span<Delta> deltas) const {
  const at::Tensor& values = batch.y_pred;
  const bool may_change = drops_nan_ || in_place_of_nan_.has_value();
  if (!ops::can_fuse(values) || (batch.y.defined() && !ops::can_fuse(batch.y)) ||
      (may_change && !values.is_cpu()) || (drops_nan_ && values.dim() > 1))
    return false;
  ValueViews views(batch);
  ValuesProblem& problem = views.problem;
  std::optional<kernels::Summary> summary;
  SumsWriter writer;
  for (size_t i = 0; i < deltas.size(); ++i) {
    using enum SumsWriter::Kind;
    const auto& own = deltas[i].statistic<Values>();
    problem.reduction = own.kept_ == Kept::kLeast        ? Reduction::kLeast
                        : own.kept_ == Kept::kGreatest   ? Reduction::kGreatest
                        : own.kept_ == Kept::kMeanOfLogs ? Reduction::kSumsOfLogs
                                                         : Reduction::kSums;
    SumsWriter::Columns columns{{State::kSamples, ValuesProblem::kSamples, kCount},
                                {own.values_, ValuesProblem::kResults,
                                 own.kept_ == Kept::kLeast      ? kLeast
                                 : own.kept_ == Kept::kGreatest ? kGreatest
                                                                : kReal}};
    if (own.has_weight()) columns.push_back({own.weight_, ValuesProblem::kWeight, kReal});
    if (values.is_cpu()) {
      SumsWriter::Row row = sums_on_host(problem, batch, summary);
      if (row.empty() || !std::ranges::all_of(row, [](double each) { return std::isfinite(each); }))
        return false;
      writer.add(i, std::move(columns), std::move(row));
      continue;
    }
    const ops::DeviceLaunch launch(values.device(), name());
    const at::Tensor tiles =
        SumsWriter::tiles_for(values, INT64_MAX, ValuesProblem::kResults + problem.results());
    launch.run(&kernels::DeviceKernels::sum_values, problem, tiles.size(0),
               tiles.mutable_data_ptr<double>());
    columns.push_back({kBadValues, ValuesProblem::kResults, kNanFlag, problem.results()});
    writer.add(i, std::move(columns), tiles, launch);
  }
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Values>();
    if (own.kept_ == Kept::kLeast || own.kept_ == Kept::kGreatest) continue;
    delta.shape(own.values_, values.sizes().slice(std::min<size_t>(1, values.dim())));
    if (own.has_weight() && drops_nan_) delta.shape(own.weight_, {});
  }
  std::move(writer).hand_to(deltas);
  return true;
}

}  // namespace devmetrics::builtin
