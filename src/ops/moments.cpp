#include "ops/moments.h"

#include <ATen/ops/cat.h>

namespace devmetrics::ops {
namespace {

at::Tensor count_of(const at::Tensor& first_row) { return first_row.slice(-1, 0, 1); }
at::Tensor rest_of(const at::Tensor& first_row) { return first_row.slice(-1, 1); }
at::Tensor first_row_of(const at::Tensor& moments) { return moments.select(-2, 0); }
at::Tensor products_of(const at::Tensor& moments) { return moments.slice(-2, 1).slice(-1, 1); }

/// Weighted first, so that a weight of 0 gives 0 however large the shift.
at::Tensor outer_square(const at::Tensor& shift, const at::Tensor& weight) {
  return shift.mul(weight).unsqueeze(-1).mul(shift.unsqueeze(-2));
}

at::Tensor means_of_totals(const at::Tensor& overall) {
  return rest_of(overall).div(count_of(overall).clamp_min(1));
}

}  // namespace

void merge_moments(const at::Tensor& moments, const at::Tensor& other) {
  const at::Tensor ours = first_row_of(moments);
  const at::Tensor theirs = first_row_of(other);
  const at::Tensor share = count_of(theirs).div(count_of(ours).add(count_of(theirs)).clamp_min(1));
  const at::Tensor shift = rest_of(theirs).sub(rest_of(ours));
  products_of(moments).add_(
      outer_square(shift, count_of(ours).mul(share)).add_(products_of(other)));
  rest_of(ours).addcmul_(shift, share);
  count_of(ours).add_(count_of(theirs));
}

std::function<void()> prepare_rows(const at::Tensor& moments, const at::Tensor& rows) {
  const at::Tensor ours = first_row_of(moments);
  const int64_t count = rows.size(0);
  const at::Tensor deviations = moments.new_empty({count + 1, rows.size(1)});
  const at::Tensor wide = deviations.slice(0, 0, count).copy_(rows);
  const at::Tensor mean = wide.mean(0);
  const at::Tensor share = count_of(ours).add(count).reciprocal().mul(count);
  const at::Tensor shift = mean.sub(rest_of(ours));
  wide.sub_(mean);
  // The shift between the two means is one more row.
  deviations[count].copy_(shift.mul(count_of(ours).mul(share).sqrt()));
  return [=] {
    products_of(moments).addmm_(deviations.t(), deviations);
    rest_of(ours).addcmul_(shift, share);
    count_of(ours).add_(count);
  };
}

at::Tensor count_and_totals(const at::Tensor& moments) {
  const at::Tensor row = first_row_of(moments);
  return at::cat({count_of(row), rest_of(row).mul(count_of(row))}, -1);
}

at::Tensor products_about(const at::Tensor& moments, const at::Tensor& overall) {
  const at::Tensor row = first_row_of(moments);
  return outer_square(rest_of(row).sub(means_of_totals(overall)), count_of(row))
      .add_(products_of(moments));
}

void set_moments(const at::Tensor& moments, const at::Tensor& overall, const at::Tensor& products) {
  first_row_of(moments).copy_(at::cat({count_of(overall), means_of_totals(overall)}, -1));
  products_of(moments).copy_(products);
}

}  // namespace devmetrics::ops
