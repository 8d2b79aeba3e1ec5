#include "devmetrics/metric.h"

#include "call.h"
#include "convert.h"
#include "families.h"
#include "foreign.h"

namespace devmetrics::python {
namespace {

// A method returns the Python object that it was called on.
constexpr auto kSelf = py::return_value_policy::reference;

Metric& update(Metric& self, py::object y_pred, py::object y) {
  if (y.is_none()) {
    const bool is_pair = (py::isinstance<py::tuple>(y_pred) || py::isinstance<py::list>(y_pred)) &&
                         py::len(y_pred) == 2;
    TORCH_CHECK_TYPE(is_pair, self.name(),
                     ": y is missing; call update(y_pred, y) or update((y_pred, y))");
    const py::sequence pair = y_pred;
    y_pred = pair[0];
    y = pair[1];
  }
  const Batch batch{read_array(self.arbiter(), y_pred, {self.name(), "y_pred"}),
                    read_array(self.arbiter(), y, {self.name(), "y"})};
  without_gil([&] { self.update(batch.y_pred, batch.y); });
  return self;
}

py::object compute(const Metric& self) {
  const at::Tensor value = without_gil([&] { return self.compute(); });
  return value.dim() == 0 ? py::float_(value.item<double>()) : to_python(value);
}

py::object compute_tensor(const Metric& self) {
  return to_python(without_gil([&] { return self.compute_tensor(); }));
}

Metric& reset(Metric& self) {
  without_gil([&] { self.reset(); });
  return self;
}

Metric& merge(Metric& self, py::handle other) {
  if (!py::isinstance<Metric>(other)) throw_type_error({self.name(), "other"}, "a metric", other);
  const auto& theirs = other.cast<const Metric&>();
  without_gil([&] { self.merge(theirs); });
  return self;
}

std::unique_ptr<Metric> clone(const Metric& self) {
  return without_gil([&] { return self.clone(); });
}

Metric& to(Metric& self, py::handle device) {
  const c10::Device home = read_device(device, {self.name(), "device"});
  without_gil([&] { self.to(home); });
  return self;
}

py::object device(const Metric& self) {
  return to_python(without_gil([&] { return self.device(); }));
}

}  // namespace

void bind_metric_base(py::module_& module) {
  py::class_<Metric>(module, "Metric",
                     "The base of every metric. Calls may come from several threads, and one "
                     "that raises changes nothing.")
      .def("update", update, py::arg("y_pred"), py::arg("y") = py::none(), kSelf,
           "Adds a batch, given as two arguments or one pair. Never waits for queued device work.")
      .def("compute", compute,
           "The value so far, after one wait for each device used. A scalar is a float.")
      .def(
          "compute_tensor", compute_tensor,
          "The value so far, left on the accelerator last used, with no wait. Bad values give NaN.")
      .def("reset", reset, kSelf, "Forgets the data.")
      .def("merge", merge, py::arg("other"), kSelf,
           "Adds the data of a metric of the same kind and options.")
      .def("clone", clone, "An independent metric with the same options and data.")
      .def("to", to, py::arg("device"), kSelf,
           "Makes `device` the home, and gathers the state there.")
      .def_property_readonly("device", device, "The home: where inputs on the host are scored.")
      .def_property_readonly(
          "options", [](const Metric& self) { return to_python(self.settings()); },
          "The options that decide the value, as the constructor takes them.")
      .def_property_readonly(
          "arbiter", [](const Metric& self) { return self.arbiter(); },
          "The DeviceArbiter that places this metric's work.")
      .def("__repr__", [](const Metric& self) { return c10::str(self); });
}

}  // namespace devmetrics::python
