// torch.ops.devmetrics.{ssim, ms_ssim, psnr, ssim_map}: the functional API as ops that
// torch.compile can trace into. Each option is a keyword, and None leaves it at its default.
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include "devmetrics/functional.h"

namespace devmetrics::functional {
namespace {

// clang-format off
const char* type_of(const bool& /*field*/) { return "bool"; }
const char* type_of(const int64_t& /*field*/) { return "int"; }
const char* type_of(const double& /*field*/) { return "float"; }
const char* type_of(const std::string& /*field*/) { return "str"; }
const char* type_of(const PerAxis<int64_t>& /*field*/) { return "int[]"; }
const char* type_of(const PerAxis<double>& /*field*/) { return "float[]"; }
const char* type_of(const std::vector<double>& /*field*/) { return "float[]"; }
template <class T> const char* type_of(const std::optional<T>& /*field*/) { return type_of(T()); }

template <class T> void read(const c10::IValue& value, T& field) { field = value.to<T>(); }
template <class T> void read(const c10::IValue& value, std::optional<T>& field) { field = value.to<T>(); }
// clang-format on

template <class T>
void read(const c10::IValue& value, PerAxis<T>& field) {
  auto values = value.to<std::vector<T>>();
  field = values.size() == 1 ? PerAxis<T>(values[0]) : PerAxis<T>(std::move(values));
}

/// `call` gets the arguments before the options, and the options.
template <class Options, auto kCall>
void boxed(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const size_t count = op.schema().arguments().size();
  const c10::ArrayRef<c10::IValue> arguments = torch::jit::last(*stack, count);
  Options options;
  Options::fields(options, [&](const char* name, auto& field) {
    const c10::IValue& value = arguments[*op.schema().argumentIndexWithName(name)];
    if (!value.isNone()) read(value, field);
  });
  at::Tensor result = kCall(arguments, options);
  torch::jit::drop(*stack, count);
  stack->emplace_back(std::move(result));
}

template <class Options, auto kCall>
void define(torch::Library& library, const std::string& name, const std::string& keywords) {
  std::string schema = name + "(Tensor y_pred, Tensor y" + keywords;
  const Options defaults;
  Options::fields(defaults, [&](const char* option, const auto& field) {
    schema += c10::str(", ", type_of(field), "? ", option, "=None");
  });
  library.def((schema + ") -> Tensor").c_str());
  library.impl(name.c_str(),
               torch::dispatch(c10::DispatchKey::CompositeImplicitAutograd,
                               torch::CppFunction::makeFromBoxedFunction<boxed<Options, kCall>>()));
}

using Arguments = c10::ArrayRef<c10::IValue>;

template <class Options, at::Tensor (*kFunction)(const at::Tensor&, const at::Tensor&,
                                                 const Options&, Reduction, const at::Tensor&)>
at::Tensor call_masked(Arguments given, const Options& options) {
  return kFunction(given[0].toTensor(), given[1].toTensor(), options,
                   detail::reduction_named(given[3].toStringView()),
                   given[2].isNone() ? at::Tensor() : given[2].toTensor());
}

at::Tensor call_ssim_map(Arguments given, const metrics::SSIMOptions& options) {
  return ssim_map(given[0].toTensor(), given[1].toTensor(), options);
}

TORCH_LIBRARY_FRAGMENT(devmetrics, m) {
  using metrics::MSSSIMOptions;
  using metrics::PSNROptions;
  using metrics::SSIMOptions;
  const std::string masked = ", Tensor? mask=None, *, str reduction='mean'";
  define<SSIMOptions, call_masked<SSIMOptions, ssim>>(m, "ssim", masked);
  define<PSNROptions, call_masked<PSNROptions, psnr>>(m, "psnr", masked);
  define<MSSSIMOptions, call_masked<MSSSIMOptions, ms_ssim>>(m, "ms_ssim", masked);
  define<SSIMOptions, call_ssim_map>(m, "ssim_map", ", *");
}

}  // namespace
}  // namespace devmetrics::functional
