#include "metrics/common/defining.h"

namespace devmetrics::builtin {
namespace option {

using Type = Option::Type;

Option flag(const char* name, bool fallback, const char* doc) {
  return {name, Type::kBool, false, fallback, doc};
}

Option integer(const char* name, std::optional<int64_t> fallback, const char* doc) {
  return {name, Type::kInteger, !fallback, detail::to_setting(fallback), doc};
}

Option number(const char* name, std::optional<double> fallback, const char* doc) {
  return {name, Type::kNumber, !fallback, detail::to_setting(fallback), doc};
}

Option numbers(const char* name, std::optional<std::vector<double>> fallback, const char* doc) {
  return {name, Type::kNumbers, !fallback, fallback ? Setting(std::move(*fallback)) : Setting(),
          doc};
}

Option choice(const char* name, std::optional<std::string> fallback,
              std::vector<const char*> choices, const char* doc) {
  return {name, Type::kString,     !fallback, fallback ? Setting(std::move(*fallback)) : Setting(),
          doc,  std::move(choices)};
}

Option averaged(const char* name, const char* fallback, std::vector<const char*> choices) {
  return {name, Type::kAveraged, false, std::string(fallback), "", std::move(choices)};
}

Option convention(std::vector<const char*> choices) {
  return choice("convention", kUnset, std::move(choices),
                "Gives the options that are not set the values of that tool.");
}

Option class_dim() { return integer("class_dim", 1, "Or -1, as a language model has it."); }

Option per_output() {
  return flag("per_output", false, "A value for each output of (B, outputs, ...).");
}

Option per_sample() {
  return flag("per_sample", false,
              "Whether each sample's score is kept, for samples() and worst().");
}

Option positive(Option option) {
  option.must_be_positive = true;
  return option;
}

}  // namespace option

int64_t class_dim_of(const Statistic& metric) {
  const int64_t dim = metric.find_option<int64_t>("class_dim").value_or(1);
  TORCH_CHECK_VALUE(dim == 1 || dim == -1, metric.name(), ": class_dim must be 1 or -1, but is ",
                    dim);
  return dim;
}

at::Tensor mean_of_defined(const at::Tensor& values, const at::Tensor& weights) {
  const at::Tensor undefined = values.isnan();
  const at::Tensor used =
      (weights.defined() ? weights : values.new_ones(values.sizes())).masked_fill(undefined, 0);
  return values.masked_fill(undefined, 0).mul(used).sum().div(used.sum());
}

}  // namespace devmetrics::builtin
