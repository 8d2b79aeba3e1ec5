#include "ops/moments.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

#include <cfloat>
#include <cmath>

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

/// From (..., 1, 1), (..., 1, D) and (..., D, D).
at::Tensor laid_out(const at::Tensor& count, const at::Tensor& means, const at::Tensor& products) {
  const at::Tensor below = at::cat({at::zeros_like(products.slice(-1, 0, 1)), products}, -1);
  return at::cat({at::cat({count, means}, -1), below}, -2);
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
  return laid_out(count, origin.add(shift), products);
}

at::Tensor moments_of_parts(const at::Tensor& rows, const at::Tensor& weights,
                            const at::Tensor& parts, int64_t count) {
  constexpr int64_t kFewVariables = 8;
  if (rows.size(-1) > kFewVariables) {  // then the products of each row would take too much memory
    std::vector<at::Tensor> each(count);
    for (int64_t part = 0; part < count; ++part)
      each[part] = weighted_moments(rows.flatten(0, -2), weights.mul(parts.eq(part)).flatten());
    at::DimVector sizes(rows.sizes().slice(0, rows.dim() - 2));
    sizes.insert(sizes.begin(), count);
    return at::stack(each).unflatten(0, sizes);
  }
  const at::Tensor values = rows.movedim(-2, 0).unsqueeze(-2);
  const at::Tensor column = weights.movedim(-1, 0).unsqueeze(-1).unsqueeze(-1);
  at::DimVector one_for_each(values.dim(), 1);
  one_for_each.front() = -1;
  const auto part_of = [&](const at::Tensor& terms) {
    return parts.view(one_for_each).expand_as(terms);
  };
  const auto blank = [&](const at::Tensor& terms, double value) {
    at::DimVector sizes(terms.sizes());
    sizes.front() = count;
    return terms.new_full(sizes, value);
  };
  const auto totals = [&](const at::Tensor& terms) {
    return blank(terms, 0).scatter_add_(0, part_of(terms), terms);
  };
  const at::Tensor weight = totals(column);
  // As in weighted_moments, a row that counts comes out first.
  const at::Tensor origin =
      blank(values, -HUGE_VAL)
          .scatter_reduce_(0, part_of(values), values.masked_fill(column.eq(0), -HUGE_VAL), "amax")
          .masked_fill_(weight.eq(0), 0);
  const at::Tensor shifted = values.sub(origin.index_select(0, parts));
  const at::Tensor shift = totals(shifted.mul(column)).div(nonzero(weight));
  const at::Tensor deviations = shifted.sub(shift.index_select(0, parts));
  return laid_out(weight, origin.add(shift), totals(deviations.mul(column).mT().mul(deviations)));
}

at::Tensor merged_moments(const at::Tensor& sets) {
  const at::Tensor overall = count_and_totals(sets).sum(0);
  at::Tensor merged = at::zeros_like(sets[0]);
  set_moments(merged, overall, deviations_from(sets, overall).sum(0));
  return merged;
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
