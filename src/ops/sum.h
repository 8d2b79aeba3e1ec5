#pragma once

#include <ATen/core/Tensor.h>

// Running sums. One is a float64 or int64 tensor; on a device without float64 it is a float32
// tensor with a leading dimension of two, the rounded sum and what the rounding lost.
namespace devmetrics::ops {

/// float64, or float32 where there is none.
at::ScalarType widest_float(c10::Device device);

bool is_compensated(const at::Tensor& sum);
at::Tensor zero_sum(at::IntArrayRef shape, c10::Device device);
void add_to_sum(const at::Tensor& sum, const at::Tensor& value);
at::Tensor value_of_sum(const at::Tensor& sum);

/// The same sum in a form that `device` can hold. It stays where it is.
at::Tensor sum_fit_for(const at::Tensor& sum, c10::Device device);

/// Over the first dimension, in the widest float. Dense rows on the host are not copied, and give
/// the same bits with any number of threads.
at::Tensor sum_of_rows(const at::Tensor& rows);

}  // namespace devmetrics::ops
