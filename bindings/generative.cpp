#include "devmetrics/metrics/generative.h"

#include "bind_metric.h"
#include "families.h"
#include "foreign.h"
#include "stateful.h"

namespace devmetrics::python {
namespace {

/// Its copies share one Python reference, so that they need no GIL.
struct PythonExtractor {
  std::shared_ptr<PyObject> callable;

  at::Tensor operator()(const at::Tensor& images) const {
    const py::gil_scoped_acquire gil;
    const py::object features = py::handle(callable.get())(to_python(images));
    if (!is_tensor(features))
      throw_type_error({"feature_extractor", "its output"}, "a tensor", features);
    return unpack_tensor(features);
  }
};

template <class Derived>
auto bind_with_extractor(const Binder& bind, const char* name, const std::string& doc) {
  const auto make = [name](const py::args& positional, const py::kwargs& keywords) {
    const py::object extractor = keywords.attr("pop")("feature_extractor", py::none());
    auto options =
        read_options<metrics::FeatureOptions>(name, positional, keywords, "num_features");
    if (extractor.is_none()) return options;
    if (PyCallable_Check(extractor.ptr()) == 0)
      throw_type_error({name, "feature_extractor"}, "callable", extractor);
    options.feature_extractor = PythonExtractor{holding(extractor, extractor.ptr())};
    return options;
  };
  return bind
      .custom<Derived>(
          name, doc + " With feature_extractor, a callable, update() takes what that takes.", make)
      .def_property_readonly("feature_extractor", [](const Derived& self) -> py::object {
        const auto* held = self.options().feature_extractor.template target<PythonExtractor>();
        return held == nullptr ? py::none()
                               : py::reinterpret_borrow<py::object>(held->callable.get());
      });
}

}  // namespace

void bind_generative(py::module_& module) {
  const Binder bind{module, "torch.randn(16, 6), torch.randn(16, 6)"};
  bind_with_extractor<metrics::FID>(
      bind, "FID",
      "|μ₁ - μ₂|² + tr(Σ₁ + Σ₂ - 2 √(Σ₁ Σ₂)), of the features of generated (y_pred) and real (y) "
      "samples. Their numbers may differ, and y may be left out.")
      .def(
          "update_reference",
          [](metrics::FID& self, py::handle y) -> metrics::FID& {
            const at::Tensor real = read_array(self.arbiter(), y, {self.name(), "y"});
            without_gil([&] { self.update_reference(real); });
            return self;
          },
          py::arg("y"), py::return_value_policy::reference, "Adds real samples alone.")
      .def(
          "reference",
          [](const metrics::FID& self, py::handle sync, py::handle group) {
            const Ranks ranks = read_ranks(self.name(), sync, group).value_or(Ranks());
            return without_gil(
                [&] { return std::make_unique<metrics::FID>(self.reference(ranks)); });
          },
          py::kw_only(), py::arg("sync") = true, py::arg("group") = py::none(),
          "A metric with only the real samples of all ranks, to save and to merge into others.");
  bind_with_extractor<metrics::InceptionScore>(
      bind, "InceptionScore",
      "exp of the mean KL divergence of each softmax of y_pred from their mean, with no splits. It "
      "needs no y.");
}

}  // namespace devmetrics::python
