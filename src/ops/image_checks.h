#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string_view>

// `op` starts each message.
namespace devmetrics::ops {

void check_positive(std::string_view op, std::string_view option, double value);
void check_data_range(std::string_view op, std::optional<double> data_range);

/// Equal shapes, real dtypes, a known data range, and no image without pixels.
void check_image_pair(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y,
                      std::optional<double> data_range);

/// The stated range, or else the default for a pair that passed check_image_pair.
double data_range_for(const at::Tensor& y, std::optional<double> stated);

/// Finds out why a pair on the host has no finite score, and says so.
[[noreturn]] void throw_not_finite(std::string_view op, const at::Tensor& y_pred,
                                   const at::Tensor& y);

}  // namespace devmetrics::ops
