// Pairs with weights or parts on the host, by a kernel.
#include <ATen/EmptyTensor.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/common/shares.h"
#include "metrics/errors/pairs.h"

namespace devmetrics::builtin {
namespace {

using kernels::PairShares;

template <class T>
at::Tensor zeros_on_host(at::IntArrayRef sizes) {
  at::Tensor zeros = at::detail::empty_cpu(sizes, c10::CppTypeToScalarType<T>::value);
  std::fill_n(zeros.mutable_data_ptr<T>(), zeros.numel(), 0);
  return zeros;
}

/// The kernel takes runs of columns, so short rows are read down the batch.
void lengthen_runs(kernels::PairProblem& problem, PairShares& shares) {
  if (problem.columns >= std::min<int64_t>(problem.batch, 32)) return;
  std::swap(problem.batch, problem.columns);
  for (kernels::View* view : {&problem.x, &problem.y, &shares.weights, &shares.mask, &shares.parts})
    std::swap(view->strides[0], view->strides[kernels::kViewRank - 1]);
}

/// Writes 3×3 moments from a row of the kernel's, which was taken about nearly the means.
void write_moments(const double* row, const double* origin, double* out) {
  kernels::PairSums sums{{row[0], row[1], row[2], row[3], row[4]},
                         row[PairShares::kMomentCells + PairShares::kWeight]};
  sums.centre(origin[0], origin[1]);
  // Only a constant cancels so far, and it must have exactly no variance.
  constexpr double kCancelled = 1e-10;
  if (sums.aa <= kCancelled * row[2]) sums.aa = sums.ab = 0;
  if (sums.bb <= kCancelled * row[4]) sums.bb = sums.ab = 0;
  std::ranges::copy(
      std::array{sums.count, sums.a, sums.b, 0.0, sums.aa, sums.ab, 0.0, sums.ab, sums.bb}, out);
}

}  // namespace

bool Pairs::read_shares(const Batch& batch, Delta& delta) const {
  if (formula_ == PairFormula::kLargest || sizes_ || output_weights_ ||
      !ShareViews::can_read(batch, delta.partition()))
    return false;
  const int64_t series = series_in(batch.y);
  const ops::Series predictions(batch.y_pred, series > 1);
  const ops::Series targets(batch.y, series > 1);
  const ShareViews views(batch, delta.partition(), series > 1);
  PairShares shares{views.shares};
  kernels::PairProblem problem{.x = predictions.view,
                               .y = targets.view,
                               .batch = targets.batch,
                               .series = series,
                               .columns = targets.columns,
                               .in_double = true,
                               .formula_count = 1,
                               .formulas = {formula_},
                               .parameter = parameter_.value_or(0)};
  lengthen_runs(problem, shares);

  const int64_t parts = shares.part_count;
  const bool has_moments = is_moments(formula_);
  const at::DimVector shape =
      has_moments ? at::DimVector{parts, series, 3, 3} : at::DimVector{parts};
  delta.shape(values_, at::IntArrayRef(shape).slice(1));  // it refuses a state that is too large
  const at::Tensor values = zeros_on_host<double>(shape);
  const at::Tensor counts = zeros_on_host<int64_t>({parts});
  const at::Tensor weights = zeros_on_host<double>({parts});
  auto* const value = values.mutable_data_ptr<double>();
  auto* const count = counts.mutable_data_ptr<int64_t>();
  auto* const weight = weights.mutable_data_ptr<double>();
  for (; shares.series < series; ++shares.series) {
    std::vector<double> origins(has_moments ? 2 * parts : 0);
    shares.origins = has_moments ? origins.data() : nullptr;
    kernels::cpu::SharedRows found = kernels::cpu::run(problem, shares);
    const auto row_of = [&](int64_t part) {
      return &found.numbers[part * (shares.cells() + PairShares::kTotals)];
    };
    const auto total = [&](int64_t part, int which) {
      return row_of(part)[shares.cells() + which];
    };
    if (has_moments) {  // the first pass has found the means
      for (int64_t i = 0; i < 2 * parts; ++i)
        origins[i] = row_of(i / 2)[i % 2] / total(i / 2, PairShares::kWeight);
      found = kernels::cpu::run(problem, shares);
    }
    // The form in tensor ops says what is wrong.
    if (found.faults != 0 ||
        !std::ranges::all_of(found.numbers, [](double number) { return std::isfinite(number); }))
      return false;
    for (int64_t part = 0; part < parts; ++part) {
      if (total(part, PairShares::kTargets) == 0) continue;
      count[part] += static_cast<int64_t>(total(part, PairShares::kTargets));
      weight[part] += total(part, PairShares::kWeight);
      if (has_moments) {
        write_moments(row_of(part), &origins[2 * part],
                      value + (9 * ((part * series) + shares.series)));
      } else {
        value[part] = *row_of(part);
      }
    }
  }

  const int64_t each_sample = batch.y.numel() / samples_in(batch.y);
  for (int64_t part = 0; part < parts; ++part) {
    count[part] = kernels::ceil_div(count[part], each_sample);
    weight[part] /= static_cast<double>(each_sample);
  }
  delta.add_for_each_part(values_, values);
  weighting().count_parts(counts, batch.weights.defined() ? weights : at::Tensor(), delta);
  return true;
}

}  // namespace devmetrics::builtin
