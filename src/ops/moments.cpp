#include "ops/moments.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros_like.h>

#include <cfloat>

#include "ops/sum.h"

namespace devmetrics::ops {
namespace {

at::Tensor count_of(const at::Tensor& first_row) { return first_row.slice(-1, 0, 1); }
at::Tensor rest_of(const at::Tensor& first_row) { return first_row.slice(-1, 1); }
at::Tensor first_row_of(const at::Tensor& moments) { return moments.select(-2, 0); }
at::Tensor products_of(const at::Tensor& moments) { return moments.slice(-2, 1).slice(-1, 1); }

/// To divide by. A count may be a small weight.
at::Tensor nonzero(const at::Tensor& count) {
  return count.clamp_min(count.scalar_type() == at::kDouble ? DBL_MIN : FLT_MIN);
}

/// Weighted first, so that a weight of 0 gives 0 however large the shift.
at::Tensor outer_square(const at::Tensor& shift, const at::Tensor& weight) {
  return shift.mul(weight).unsqueeze(-1).mul(shift.unsqueeze(-2));
}

at::Tensor means_of_totals(const at::Tensor& overall) {
  return rest_of(overall).div(nonzero(count_of(overall)));
}

}  // namespace

void merge_moments(const at::Tensor& moments, const at::Tensor& other) {
  const at::Tensor ours = first_row_of(moments);
  const at::Tensor theirs = first_row_of(other);
  const at::Tensor share = count_of(theirs).div(nonzero(count_of(ours).add(count_of(theirs))));
  const at::Tensor shift = rest_of(theirs).sub(rest_of(ours));
  const at::Tensor weighted = shift.mul(count_of(ours).mul(share));
  products_of(moments)
      .add_(products_of(other))
      .addcmul_(weighted.unsqueeze(-1), shift.unsqueeze(-2));
  rest_of(ours).addcmul_(shift, share);
  count_of(ours).add_(count_of(theirs));
}

CentredRows::CentredRows(const at::Tensor& rows)
    : deviations_(rows.new_empty({rows.size(0) + 1, rows.size(1)}, widest_float(rows.device()))) {
  const at::Tensor wide = deviations_.slice(0, 0, -1).copy_(rows);
  mean_ = wide.mean(0);
  wide.sub_(mean_);
}

void CentredRows::add_to(const at::Tensor& moments) const {
  const at::Tensor ours = first_row_of(moments);
  const int64_t count = deviations_.size(0) - 1;
  const at::Tensor share = count_of(ours).add(count).reciprocal().mul(count);
  const at::Tensor shift = mean_.sub(rest_of(ours));
  // The shift between the two means is one more row.
  deviations_[count].copy_(shift.mul(count_of(ours).mul(share).sqrt()));
  products_of(moments).addmm_(deviations_.t(), deviations_);
  rest_of(ours).addcmul_(shift, share);
  count_of(ours).add_(count);
}

at::Tensor CentredRows::moments() const {
  at::Tensor alone = mean_.new_zeros({mean_.size(0) + 1, mean_.size(0) + 1});
  add_to(alone);
  return alone;
}

at::Tensor weighted_moments(const at::Tensor& rows, const at::Tensor& weights) {
  const at::Tensor column = weights.unsqueeze(-1);
  const at::Tensor count = column.sum(-2, /*keepdim=*/true);
  // A row that counts comes out before the mean does, so that a constant has exactly no variance.
  const at::Tensor origin = rows.take_along_dim(column.argmax(-2, /*keepdim=*/true), -2);
  const at::Tensor shifted = rows.sub(origin);
  const at::Tensor shift = shifted.mul(column).sum(-2, /*keepdim=*/true).div(nonzero(count));
  const at::Tensor deviations = shifted.sub(shift);
  const at::Tensor weighted = deviations.mul(column);
  // Several sets come with few variables, for which a GEMM is no gain.
  const at::Tensor products = rows.dim() == 2
                                  ? weighted.t().mm(deviations)
                                  : weighted.unsqueeze(-1).mul(deviations.unsqueeze(-2)).sum(-3);
  const at::Tensor below = at::cat({at::zeros_like(products.slice(-1, 0, 1)), products}, -1);
  return at::cat({at::cat({count, origin.add(shift)}, -1), below}, -2);
}

at::Tensor count_and_totals(const at::Tensor& moments) {
  const at::Tensor row = first_row_of(moments);
  return at::cat({count_of(row), rest_of(row).mul(count_of(row))}, -1);
}

at::Tensor deviations_from(const at::Tensor& moments, const at::Tensor& overall) {
  const at::Tensor row = first_row_of(moments);
  const at::Tensor shift = rest_of(row).sub(means_of_totals(overall));
  return at::cat({shift.mul(count_of(row)).unsqueeze(-2),
                  outer_square(shift, count_of(row)).add_(products_of(moments))},
                 -2);
}

// The overall means were rounded, and the sum of the deviations says by how much. Without this
// correction a constant would get a variance.
void set_moments(const at::Tensor& moments, const at::Tensor& overall,
                 const at::Tensor& deviations) {
  const at::Tensor error = first_row_of(deviations).div(nonzero(count_of(overall)));
  first_row_of(moments).copy_(
      at::cat({count_of(overall), means_of_totals(overall).add(error)}, -1));
  products_of(moments).copy_(deviations.slice(-2, 1).sub(outer_square(error, count_of(overall))));
}

}  // namespace devmetrics::ops
