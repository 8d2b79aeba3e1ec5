#include "devmetrics/metrics/generative.h"
#include "ops/views.h"

namespace devmetrics::metrics::detail {

at::Tensor features_of(const std::string& metric, const FeatureOptions& options, const char* name,
                       const at::Tensor& input) {
  const at::Tensor features =
      options.feature_extractor ? options.feature_extractor(input).detach() : input;
  if (options.feature_extractor) name = "feature_extractor's output";
  ops::check_has_values(metric, name, features);
  ops::check_real(metric, name, features);
  const bool is_table = features.dim() == 2 && features.size(1) > 0 && input.dim() > 0 &&
                        features.size(0) == input.size(0);
  TORCH_CHECK_VALUE(is_table && features.size(1) == options.num_features.value_or(features.size(1)),
                    metric, ": ", name, " has shape ", features.sizes(), ", but must be (B, ",
                    options.num_features ? std::to_string(*options.num_features) : "features", ")",
                    options.feature_extractor ? "" : "; to pass images, set feature_extractor");
  TORCH_CHECK_VALUE(features.device() == input.device(), metric, ": ", name, " is on ",
                    features.device(), ", but its input is on ", input.device(),
                    "; set device to where the extractor runs");
  return features;
}

void check_feature_count(const std::string& metric, const FeatureOptions& options) {
  TORCH_CHECK_VALUE(options.num_features.value_or(1) > 0, metric,
                    ": num_features must be positive, but is ", *options.num_features);
}

}  // namespace devmetrics::metrics::detail
