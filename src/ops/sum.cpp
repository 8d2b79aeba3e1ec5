#include "ops/sum.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/cpu/threads.h"
#include "placement/devices.h"

namespace devmetrics::ops {
namespace {

// An infinite sum has lost nothing, though the arithmetic says NaN.
at::Tensor finite_or_zero(const at::Tensor& lost) { return lost.nan_to_num(0.0, 0.0, 0.0); }

bool is_dense_on_host(const at::Tensor& tensor) {
  return tensor.is_cpu() && tensor.is_contiguous() && placement::is_plain_memory(tensor);
}

template <class T>
void add_numbers(const at::Tensor& sum, const at::Tensor& value) {
  T* const sums = sum.mutable_data_ptr<T>();
  std::transform(sums, sums + sum.numel(), value.const_data_ptr<T>(), sums, std::plus());
}

/// Of at most 2^31 values.
template <class T>
double sum_of_values(const T* values, int64_t count) {
  if constexpr (std::is_same_v<T, bool>) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(values);
    return std::accumulate(bytes, bytes + count, 0,
                           [](int sum, uint8_t byte) { return sum + (byte != 0); });
  } else {
    constexpr int64_t kLanes = 16;  // independent sums, which the compiler puts in vectors
    std::array<double, kLanes> lanes{};
    const int64_t whole = count / kLanes * kLanes;
    for (int64_t i = 0; i < whole; i += kLanes) {
      for (int64_t lane = 0; lane < kLanes; ++lane)
        lanes[lane] += static_cast<double>(values[i + lane]);
    }
    for (int64_t i = whole; i < count; ++i) lanes[i - whole] += static_cast<double>(values[i]);
    return std::accumulate(lanes.begin(), lanes.end(), 0.0);
  }
}

template <class T>
void sum_block(const T* rows, int64_t count, int64_t width, double* sums) {
  if (width == 1) {
    *sums = sum_of_values(rows, count);
    return;
  }
  std::fill_n(sums, width, 0.0);
  for (const T* row = rows; row < rows + (count * width); row += width) {
    for (int64_t i = 0; i < width; ++i) sums[i] += static_cast<double>(row[i]);
  }
}

template <class T>
void sum_rows(const T* rows, int64_t count, int64_t width, double* sums) {
  const int64_t block = std::max<int64_t>((1 << 16) / width, 64);
  if (count <= block) return sum_block(rows, count, width, sums);
  const int64_t blocks = (count + block - 1) / block;
  std::vector<double> partial(blocks * width);
  kernels::cpu::on_threads(blocks, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      sum_block(rows + (i * block * width), std::min(block, count - (i * block)), width,
                &partial[i * width]);
  });
  sum_block(partial.data(), blocks, width, sums);
}

}  // namespace

at::Tensor sum_of_rows(const at::Tensor& rows) {
  const at::ScalarType dtype = rows.scalar_type();
  const bool is_usual =
      dtype == at::kBool || dtype == at::kLong || dtype == at::kFloat || dtype == at::kDouble;
  if (!is_usual || !is_dense_on_host(rows) || rows.numel() == 0)
    return rows.sum(0, /*keepdim=*/false, widest_float(rows.device()));
  at::Tensor sums = at::detail::empty_cpu(rows.sizes().slice(1), at::kDouble);
  const auto sum_as = [&]<class T>(T /*of this type*/) {
    sum_rows(rows.const_data_ptr<T>(), rows.size(0), sums.numel(), sums.mutable_data_ptr<double>());
  };
  dtype == at::kBool    ? sum_as(bool{})
  : dtype == at::kLong  ? sum_as(int64_t{})
  : dtype == at::kFloat ? sum_as(float{})
                        : sum_as(double{});
  return sums;
}

at::ScalarType widest_float(c10::Device device) {
  return placement::supports_float64(device) ? at::kDouble : at::kFloat;
}

bool is_compensated(const at::Tensor& sum) { return sum.scalar_type() == at::kFloat; }

at::Tensor zero_sum(at::IntArrayRef shape, c10::Device device) {
  const at::ScalarType dtype = widest_float(device);
  at::DimVector sizes(shape);
  if (dtype == at::kFloat) sizes.insert(sizes.begin(), 2);
  return at::zeros(sizes, at::device(device).dtype(dtype));
}

void add_to_sum(const at::Tensor& sum, const at::Tensor& value) {
  constexpr int64_t kFewNumbers = 1024;  // for which an op costs more than the additions do
  if (is_dense_on_host(sum) && is_dense_on_host(value) && sum.numel() <= kFewNumbers &&
      sum.scalar_type() == value.scalar_type() && sum.sizes() == value.sizes()) {
    if (sum.scalar_type() == at::kDouble) return add_numbers<double>(sum, value);
    if (sum.scalar_type() == at::kLong) return add_numbers<int64_t>(sum, value);
  }
  if (!is_compensated(sum)) {
    sum.add_(value);
    return;
  }
  // Knuth's two-sum. What was lost before goes in with the value, so it never grows large itself.
  const at::Tensor before = sum[0];
  const at::Tensor addend = sum[1].add(value);
  const at::Tensor after = before.add(addend);
  const at::Tensor taken = after.sub(before);
  const at::Tensor lost = before.sub(after.sub(taken)).add(addend.sub(taken));
  sum.copy_(at::stack({after, finite_or_zero(lost)}));
}

at::Tensor value_of_sum(const at::Tensor& sum) { return is_compensated(sum) ? sum.sum(0) : sum; }

at::Tensor sum_fit_for(const at::Tensor& sum, c10::Device device) {
  if (sum.scalar_type() != at::kDouble || placement::supports_float64(device)) return sum;
  const at::Tensor rounded = sum.to(at::kFloat);
  return at::stack({rounded, finite_or_zero(sum.sub(rounded)).to(at::kFloat)});
}

}  // namespace devmetrics::ops
