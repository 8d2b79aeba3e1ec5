#include "ops/views.h"

namespace devmetrics::ops {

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

bool fits_float(at::ScalarType dtype) { return dtype == at::kFloat || c10::elementSize(dtype) < 4; }

kernels::View image_view(const at::Tensor& tensor) {
  const std::optional<kernels::Dtype> dtype =
      kernel_dtype(tensor.scalar_type() == at::kBool ? at::kByte : tensor.scalar_type());
  TORCH_INTERNAL_ASSERT(dtype.has_value());
  kernels::View view{.data = tensor.const_data_ptr(), .strides = {}, .dtype = *dtype, .luma = {}};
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
