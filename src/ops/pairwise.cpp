#include "ops/pairwise.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/moments.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::PairFormula;

struct TensorMath {
  static at::Tensor abs(const at::Tensor& value) { return value.abs(); }
  static at::Tensor log(const at::Tensor& value) { return value.log(); }
  static at::Tensor max(const at::Tensor& a, const at::Tensor& b) { return a.maximum(b); }
  static at::Tensor quotient(const at::Tensor& numerator, const at::Tensor& denominator) {
    return numerator.div(denominator).masked_fill(numerator.eq(0), 0);
  }
};

/// Of two (outputs, N) variables.
at::Tensor moments_aten(const at::Tensor& a, const at::Tensor& b) {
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

bool add_pairs_aten(PairFormula formula, const at::Tensor& y_pred, const at::Tensor& y,
                    const at::Tensor& values, const at::Tensor& samples, const at::Tensor& fault) {
  const int64_t series = is_moments(formula) ? outputs_of(y) : 1;
  const auto rows = [&](const at::Tensor& tensor) {
    return (series > 1 ? tensor.transpose(0, 1) : tensor)
        .to(widest_float(y.device()))
        .reshape({series, -1});
  };
  const at::Tensor targets = rows(y);
  const at::Tensor terms = kernels::pair_term<TensorMath>(formula, rows(y_pred), targets);
  const at::Tensor total = is_moments(formula) ? moments_aten(terms, targets) : terms.sum();
  const at::Tensor bad =
      (formula == PairFormula::kLogAbsolute ? total.lt(HUGE_VAL) : total.isfinite().all()).eq(0);
  if (bad.is_cpu() && bad.item<bool>()) return true;
  if (is_moments(formula)) {
    merge_moments(values, total);
  } else if (formula == PairFormula::kLargest) {
    values.copy_(values.maximum(terms.max()));
  } else {
    add_to_sum(values, total);
  }
  samples.add_(terms.size(1));
  fault.bitwise_or_(bad);
  return false;
}

}  // namespace

void check_numeric_pair(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y) {
  check_real(op, "y_pred", y_pred);
  check_real(op, "y", y);
  const auto shape = [](const at::Tensor& tensor) {
    return tensor.dim() == 2 && tensor.size(1) == 1 ? tensor.sizes().slice(0, 1) : tensor.sizes();
  };
  TORCH_CHECK_VALUE(
      shape(y_pred) == shape(y) && y.dim() > 0 && (y.numel() > 0 || y.size(0) == 0), op,
      ": y_pred has shape ", y_pred.sizes(), " and y has shape ", y.sizes(),
      "; give both the same shape (B, ...), with values in each sample. They never broadcast");
}

int64_t outputs_of(const at::Tensor& y) { return y.dim() > 1 ? y.size(1) : 1; }

bool add_pairs(std::string_view op, PairFormula formula, const at::Tensor& y_pred,
               const at::Tensor& y, const at::Tensor& values, const at::Tensor& samples,
               const at::Tensor& fault) {
  if (!can_fuse(y_pred) || !can_fuse(y))
    return add_pairs_aten(formula, y_pred, y, values, samples, fault);
  const int64_t series = is_moments(formula) ? outputs_of(y) : 1;
  if (series == 1 && y.dim() > 1 && y.strides() == y_pred.strides() &&
      y.is_non_overlapping_and_dense() && !y.is_contiguous()) {
    // Channels last, say. The order of the pairs does not matter, so memory's will do.
    const auto flat = [](const at::Tensor& tensor) {
      return tensor.as_strided({tensor.numel()}, {1});
    };
    return add_pairs(op, formula, flat(y_pred), flat(y), values, samples, fault);
  }
  const Series predictions(y_pred, series > 1);
  const Series targets(y, series > 1);
  kernels::PairProblem problem{
      .x = predictions.view,
      .y = targets.view,
      .batch = targets.batch,
      .series = series,
      .columns = targets.columns,
      .formula = formula,
      .in_double = !fits_float(y_pred.scalar_type()) || !fits_float(y.scalar_type())};
  const auto rows_adjoin = [&](const kernels::View& view) {
    return view.strides[0] == problem.columns * view.strides[kernels::kViewRank - 1];
  };
  if (rows_adjoin(problem.x) && rows_adjoin(problem.y))
    problem.columns *= std::exchange(problem.batch, 1);

  const kernels::PairState state{values.mutable_data_ptr<double>(),
                                 samples.mutable_data_ptr<int64_t>(),
                                 fault.mutable_data_ptr<int64_t>()};
  if (y.is_cpu()) return kernels::cpu::run(problem, state);
  const DeviceLaunch launch(y.device(), op);
  const at::Tensor tiles =
      launch.workspace<kernels::PairSums>(launch.kernels().pairwise_tiles(problem));
  launch.run(&kernels::DeviceKernels::pairwise, problem,
             static_cast<kernels::PairSums*>(tiles.mutable_data_ptr()), state);
  return false;
}

}  // namespace devmetrics::ops
