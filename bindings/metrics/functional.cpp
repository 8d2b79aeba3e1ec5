// The eager half of devmetrics/functional.py.
#include "devmetrics/functional.h"

#include "common/call.h"
#include "common/foreign.h"
#include "common/signature.h"
#include "metrics/options.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

/// It takes the options of the metric of that name. The parameters have names that no user would
/// pass, so that a mask for a function that takes none is refused as an unknown option.
template <class Options, class Function>
void define(py::module_& module, const std::string& name, const char* metric, Function function) {
  def(module, name + "(y_pred, y, given_mask, given_reduction, **options)", "",
      [name, function, &definition = detail::definition_named(metric)](Given given) {
        static const DeviceArbiter borrower;
        const GivenOptions read = read_options(name, definition, given[4]);
        auto options = detail::options_from<Options>(read.settings);
        options.device = read.placement.device;
        options.arbiter = read.placement.arbiter;
        const DeviceArbiter& arbiter = options.arbiter ? *options.arbiter : borrower;
        const Batch batch{
            read_array(arbiter, given[0], {name, "y_pred"}),
            read_array(arbiter, given[1], {name, "y"}),
            given[2].is_none() ? at::Tensor() : read_array(arbiter, given[2], {name, "mask"})};
        const auto how = read_as<std::string>(given[3], {name, "reduction"});
        return to_python(without_gil([&] {
          return function(batch.y_pred, batch.y, options, functional::detail::reduction_named(how),
                          batch.mask);
        }));
      });
}

}  // namespace

void bind_functional(py::module_& module) {
  using at::Tensor;
  using functional::Reduction;
  define<metrics::SSIMOptions>(module, "ssim", "SSIM", functional::ssim);
  define<metrics::PSNROptions>(module, "psnr", "PSNR", functional::psnr);
  define<metrics::MSSSIMOptions>(module, "ms_ssim", "MS_SSIM", [](const auto&... given) {
    return functional::ms_ssim(given...);
  });
  define<metrics::SSIMOptions>(
      module, "ssim_map", "SSIM",
      [](const Tensor& y_pred, const Tensor& y, const auto& options, Reduction /*reduction*/,
         const Tensor& /*mask*/) { return functional::ssim_map(y_pred, y, options); });
}

}  // namespace devmetrics::python
