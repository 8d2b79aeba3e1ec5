// The eager half of devmetrics/functional.py.
#include "devmetrics/functional.h"

#include "bind_metric.h"
#include "call.h"
#include "families.h"
#include "foreign.h"

namespace devmetrics::python {
namespace {

template <class Options, class Function>
void define(py::module_& module, const char* name, Function function) {
  module.def(name, [name, function](py::handle y_pred, py::handle y, py::handle mask,
                                    py::handle reduction, const py::kwargs& keywords) {
    static const DeviceArbiter borrower;
    const auto options = read_options<Options>(name, {}, keywords);
    const DeviceArbiter& arbiter = options.arbiter ? *options.arbiter : borrower;
    const Batch batch{read_array(arbiter, y_pred, {name, "y_pred"}),
                      read_array(arbiter, y, {name, "y"}),
                      mask.is_none() ? at::Tensor() : read_array(arbiter, mask, {name, "mask"})};
    std::string how;
    read(reduction, {name, "reduction"}, how);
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
  define<metrics::SSIMOptions>(module, "ssim", functional::ssim);
  define<metrics::PSNROptions>(module, "psnr", functional::psnr);
  define<metrics::MSSSIMOptions>(
      module, "ms_ssim",
      [](const Tensor& y_pred, const Tensor& y, const auto& options, Reduction reduction,
         const Tensor& /*mask*/) { return functional::ms_ssim(y_pred, y, options, reduction); });
  define<metrics::SSIMOptions>(
      module, "ssim_map",
      [](const Tensor& y_pred, const Tensor& y, const auto& options, Reduction /*reduction*/,
         const Tensor& /*mask*/) { return functional::ssim_map(y_pred, y, options); });
}

}  // namespace devmetrics::python
