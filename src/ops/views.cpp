#include "ops/views.h"

#include "kernels/cpu/launch.h"
#include "placement/devices.h"

namespace devmetrics::ops {
namespace {

bool is_freed(const at::Tensor& tensor) {
  const c10::Storage& storage = tensor.unsafeGetTensorImpl()->unsafe_storage();
  return storage && storage.nbytes() == 0 && tensor.numel() > 0 &&
         placement::is_plain_memory(tensor);
}

/// Dense, and in storage that holds something. It is asked on every update, so it makes no call.
bool is_ordinary(const at::Tensor& tensor) {
  using c10::DispatchKey;
  static constexpr c10::DispatchKeySet kOdd({DispatchKey::NestedTensor, DispatchKey::Quantized});
  const c10::Storage& storage = tensor.unsafeGetTensorImpl()->unsafe_storage();
  return storage && storage.device_type() != c10::kMeta && storage.nbytes() > 0 &&
         !tensor.is_meta() && tensor.layout() == at::kStrided && !tensor.key_set().has_any(kOdd);
}

C10_NOINLINE void check_unusual(std::string_view op, const char* name, const at::Tensor& tensor) {
  check_dense(op, name, tensor);
  const c10::Storage& storage = tensor.unsafeGetTensorImpl()->unsafe_storage();
  TORCH_CHECK_VALUE(!tensor.is_meta() && (!storage || storage.device_type() != c10::kMeta), op,
                    ": ", name,
                    " is on the meta device, or fake, and has no values; pass a real tensor");
  TORCH_CHECK_VALUE(!is_freed(tensor), op, ": ", name,
                    " has had its storage freed; pass a tensor that holds its values");
}

}  // namespace

std::optional<kernels::Dtype> kernel_dtype(at::ScalarType dtype) {
  using kernels::Dtype;
  // clang-format off
  switch (dtype) {
    case at::kByte: return Dtype::kUInt8;
    case at::kChar: return Dtype::kInt8;
    case at::kUInt16: return Dtype::kUInt16;
    case at::kShort: return Dtype::kInt16;
    case at::kInt: return Dtype::kInt32;
    case at::kLong: return Dtype::kInt64;
    case at::kHalf: return Dtype::kHalf;
    case at::kBFloat16: return Dtype::kBFloat16;
    case at::kFloat: return Dtype::kFloat;
    case at::kDouble: return Dtype::kDouble;
    default: return std::nullopt;
  }
  // clang-format on
}

void check_dense(std::string_view op, const char* name, const at::Tensor& tensor) {
  TORCH_CHECK_VALUE(tensor.defined(), op, ": ", name, " is an undefined tensor");
  TORCH_CHECK_TYPE(tensor.layout() == at::kStrided && !tensor.is_nested() && !tensor.is_quantized(),
                   op, ": ", name,
                   " is sparse, nested or quantised; convert it to a plain dense tensor");
}

void check_has_values(std::string_view op, const char* name, const at::Tensor& tensor) {
  if (!is_ordinary(tensor)) [[unlikely]]
    check_unusual(op, name, tensor);
}

void check_finite(std::string_view op, const char* name, const at::Tensor& tensor) {
  // A sum needs no temporary. If it is finite, so is every value.
  if (!tensor.is_floating_point() || std::isfinite(tensor.sum().item<double>())) return;
  const char* advice = "; mend or drop those samples. The batch was not counted";
  TORCH_CHECK_VALUE(!tensor.isnan().any().item<bool>(), op, ": ", name, " holds NaN", advice);
  TORCH_CHECK_VALUE(!tensor.isinf().any().item<bool>(), op, ": ", name, " holds infinity", advice);
}

void check_real(std::string_view op, const char* name, const at::Tensor& tensor) {
  TORCH_CHECK_TYPE(
      kernel_dtype(tensor.scalar_type()) || tensor.scalar_type() == at::kBool, op, ": ", name,
      " has dtype ", dtype_name(tensor.scalar_type()),
      "; convert it to bool, a signed integer, uint8, uint16, or a float of 16 bits or more");
}

Series::Series(const at::Tensor& tensor, bool has_series)
    : view(view_of(tensor)),
      batch(tensor.size(0)),
      fits_float(ops::fits_float(tensor.scalar_type())) {
  const at::IntArrayRef sizes = tensor.sizes();
  at::IntArrayRef strides = tensor.strides();
  int64_t step = 1;
  bool is_even = true;
  for (size_t dim = sizes.size() - 1; dim > (has_series ? 1 : 0); --dim) {
    if (sizes[dim] == 1) continue;
    if (columns == 1) step = strides[dim];
    is_even = is_even && strides[dim] == step * columns;
    columns *= sizes[dim];
  }
  if (!is_even) {
    copy = tensor.contiguous();
    view = view_of(copy);
    strides = copy.strides();
    step = 1;
  }
  view.strides[1] = has_series ? strides[1] : 0;
  view.strides[kernels::kViewRank - 1] = columns == 1 ? strides[0] : step;
  if (columns == 1) std::swap(batch, columns);
}

kernels::Summary summary_of(const at::Tensor& values) {
  kernels::SummaryProblem problem{view_of(values), 1, values.numel(),
                                  !fits_float(values.scalar_type())};
  problem.values.strides[kernels::kViewRank - 1] = 1;
  std::optional<Series> rows;
  if (!values.is_non_overlapping_and_dense()) {
    rows.emplace(values, /*has_series=*/false);
    problem = {rows->view, rows->batch, rows->columns, problem.in_double};
  }
  return kernels::cpu::run(problem);
}

bool is_large_crop(const at::Tensor& maps) {
  return maps.dim() >= 3 && maps.size(-1) >= 64 && maps.size(-2) * maps.size(-1) >= 4096 &&
         maps.stride(-2) > maps.stride(-1) * maps.size(-1);
}

void for_each_even_part(const at::Tensor& y_pred, bool has_classes, const at::Tensor& y,
                        c10::function_ref<void(const at::Tensor&, const at::Tensor&)> read) {
  const bool is_alike = y.sizes() == y_pred.sizes();
  if (!is_large_crop(y_pred) ||
      (has_classes ? y_pred.dim() != 4 || (!is_alike && y.dim() != 3) : !is_alike))
    return has_classes ? read(y_pred, y)
                       : read(in_memory_order(y_pred, y), in_memory_order(y, y_pred));
  const auto maps_of = [&](const at::Tensor& all) {
    return !has_classes ? all.flatten(0, -3) : all.dim() == 4 ? all.transpose(1, 2) : all;
  };
  const at::Tensor predictions = maps_of(y_pred);
  const at::Tensor targets = maps_of(y);
  for (int64_t i = 0; i < targets.size(0); ++i) read(predictions[i], targets[i]);
}

at::Tensor in_memory_order(const at::Tensor& tensor, const at::Tensor& other) {
  const bool is_permuted = tensor.dim() > 1 && !tensor.is_contiguous() &&
                           tensor.sizes() == other.sizes() && tensor.strides() == other.strides() &&
                           tensor.is_non_overlapping_and_dense();
  return is_permuted ? tensor.as_strided({tensor.numel()}, {1}) : tensor;
}

bool fits_float(at::ScalarType dtype) { return dtype == at::kFloat || c10::elementSize(dtype) < 4; }

kernels::View view_of(const at::Tensor& tensor) {
  const std::optional<kernels::Dtype> dtype =
      kernel_dtype(tensor.scalar_type() == at::kBool ? at::kByte : tensor.scalar_type());
  TORCH_INTERNAL_ASSERT(dtype.has_value());
  TORCH_CHECK_VALUE(!is_freed(tensor), "an input has had its storage freed");
  kernels::View view;  // by fields: zeroing it whole takes a slow string instruction
  view.data = tensor.const_data_ptr();
  view.dtype = *dtype;
  view.luma = {};
  std::ranges::fill(view.strides, 0);
  const at::IntArrayRef strides = tensor.strides();
  const size_t rank = std::min<size_t>(strides.size(), kernels::kViewRank);
  for (size_t dim = 0; dim < rank; ++dim) {
    view.strides[dim < 2 ? dim : dim + kernels::kViewRank - rank] = strides[dim];
  }
  return view;
}

std::string dtype_name(at::ScalarType dtype) {
  return std::string(c10::getDtypeNames(dtype).first);
}

}  // namespace devmetrics::ops
