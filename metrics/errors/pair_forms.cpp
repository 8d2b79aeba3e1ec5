#include "metrics/errors/pair_forms.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

namespace devmetrics::ops {
namespace {

struct TensorMath {
  static at::Tensor abs(const at::Tensor& value) { return value.abs(); }
  static at::Tensor log(const at::Tensor& value) { return value.log(); }
  static at::Tensor exp(const at::Tensor& value) { return value.exp(); }
  static at::Tensor expm1(const at::Tensor& value) { return value.expm1(); }
  static at::Tensor product(const at::Tensor& a, const at::Tensor& b) {
    return a.mul(b).masked_fill(a.eq(0), 0);
  }
  static at::Tensor unless_positive(const at::Tensor& value) { return value.log().mul(0); }
  static at::Tensor log_of_ratio(const at::Tensor& a, const at::Tensor& b,
                                 const at::Tensor& difference) {
    return difference.div(b).log1p().where(difference.abs().lt(0.5 * b), a.div(b).log()) +
           unless_positive(b);
  }
  static at::Tensor max(const at::Tensor& a, const at::Tensor& b) { return a.maximum(b); }
  static at::Tensor quotient(const at::Tensor& numerator, const at::Tensor& denominator) {
    return numerator.div(denominator).masked_fill(numerator.eq(0), 0);
  }
};

}  // namespace

PairViews::PairViews(const at::Tensor& y_pred, const at::Tensor& y, int64_t series)
    : predictions(series == 1 ? in_memory_order(y_pred, y) : y_pred, series > 1),
      targets(series == 1 ? in_memory_order(y, y_pred) : y, series > 1),
      problem{.x = predictions.view,
              .y = targets.view,
              .batch = targets.batch,
              .series = series,
              .columns = targets.columns,
              .in_double = !predictions.fits_float || !targets.fits_float} {
  const auto rows_adjoin = [&](const kernels::View& view) {
    return view.strides[0] == problem.columns * view.strides[kernels::kViewRank - 1];
  };
  if (rows_adjoin(problem.x) && rows_adjoin(problem.y))
    problem.columns *= std::exchange(problem.batch, 1);
}

RowViews::RowViews(const at::Tensor& y_pred, const at::Tensor& y) {
  const int64_t width = y.numel() / y.size(0);
  const auto rows_of = [&](const at::Tensor& samples, at::Tensor& table) {
    const bool keeps_rows = y_pred.strides() == y.strides() && y.stride(0) == width;
    table = samples.dim() == 2
                ? samples
                : (keeps_rows ? in_memory_order(samples, y) : samples).reshape({y.size(0), width});
    kernels::View view = view_of(table);
    std::swap(view.strides[1], view.strides[kernels::kViewRank - 1]);
    return view;
  };
  problem = {rows_of(y_pred, tables[0]), rows_of(y, tables[1]), y.size(0), width,
             kernels::RowTermsProblem::Term::kCosine};
}

at::Tensor pair_terms(kernels::PairFormula formula, const at::Tensor& x, const at::Tensor& y,
                      double parameter) {
  return kernels::pair_term<TensorMath>(formula, x, y, parameter);
}

at::Tensor pair_moments(const at::Tensor& a, const at::Tensor& b) {
  // The first value comes out before the mean does, so that a constant has exactly no variance.
  const auto centred = [](const at::Tensor& values) {
    const at::Tensor shifted = values - values.slice(1, 0, 1);
    return std::pair(shifted - shifted.mean(1, true), values.select(1, 0) + shifted.mean(1));
  };
  const auto [da, a_mean] = centred(a);
  const auto [db, b_mean] = centred(b);
  const at::Tensor zero = a.new_zeros({a.size(0)});
  const at::Tensor cross = (da * db).sum(1);
  return at::stack({zero + a.size(1), a_mean, b_mean, zero, (da * da).sum(1), cross, zero, cross,
                    (db * db).sum(1)},
                   1)
      .view({-1, 3, 3});
}

}  // namespace devmetrics::ops
