#include "ops/image_checks.h"

#include <cmath>

#include "ops/views.h"

namespace devmetrics::ops {
namespace {

void check_dtype(std::string_view op, const char* name, const at::Tensor& image) {
  TORCH_CHECK_TYPE(kernel_dtype(image.scalar_type()), op, ": ", name, " has dtype ",
                   dtype_name(image.scalar_type()),
                   "; convert it to a signed integer, uint8, uint16, float16, bfloat16, float32 or "
                   "float64");
}

void check_finite(std::string_view op, const char* name, const at::Tensor& image) {
  if (!image.is_floating_point()) return;
  const char* advice = "; mend or drop those samples. The batch was not counted";
  TORCH_CHECK_VALUE(!image.isnan().any().item<bool>(), op, ": ", name, " holds NaN", advice);
  TORCH_CHECK_VALUE(!image.isinf().any().item<bool>(), op, ": ", name, " holds infinity", advice);
}

}  // namespace

void check_positive(std::string_view op, std::string_view option, double value) {
  TORCH_CHECK_VALUE(std::isnormal(value) && value > 0, op, ": ", option,
                    " must be positive and finite, but is ", value);
}

void check_data_range(std::string_view op, std::optional<double> data_range) {
  if (data_range) check_positive(op, "data_range", *data_range);
}

void check_image_pair(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y,
                      std::optional<double> data_range) {
  TORCH_CHECK_VALUE(y_pred.sizes() == y.sizes(), op, ": y_pred has shape ", y_pred.sizes(),
                    " and y has shape ", y.sizes(), "; make them equal, as they never broadcast");
  TORCH_CHECK_VALUE(y.numel() > 0 || y.size(0) == 0, op, ": y_pred and y have shape ", y.sizes(),
                    ", so the images have no pixels; only the batch dimension may be 0");
  check_dtype(op, "y_pred", y_pred);
  check_dtype(op, "y", y);
  const bool floats = y_pred.is_floating_point() && y.is_floating_point();
  const bool bytes = y_pred.scalar_type() == at::kByte && y.scalar_type() == at::kByte;
  TORCH_CHECK_VALUE(data_range || floats || bytes, op, ": y_pred is ",
                    dtype_name(y_pred.scalar_type()), " and y is ", dtype_name(y.scalar_type()),
                    ", for which data_range has no default; set it to the span of possible values");
}

double data_range_for(const at::Tensor& y, std::optional<double> stated) {
  return stated.value_or(y.is_floating_point() ? 1.0 : 255.0);
}

void throw_not_finite(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y) {
  check_finite(op, "y_pred", y_pred);
  check_finite(op, "y", y);
  C10_THROW_ERROR(ValueError, c10::str(op,
                                       ": the values of y_pred and y are so much larger than "
                                       "data_range that the score overflows; set data_range to "
                                       "their span"));
}

}  // namespace devmetrics::ops
