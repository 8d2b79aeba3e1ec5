#pragma once

#include <pybind11/stl/filesystem.h>

#include "call.h"
#include "convert.h"
#include "devmetrics/metric.h"
#include "inputs.h"

// The methods that a Metric and a MetricGroup share. `name` starts each message.
namespace devmetrics::python {

/// With `sync`, the group, or else the default group if there is one. Without, nothing.
std::optional<Ranks> read_ranks(std::string_view name, py::handle sync, py::handle group);

py::dict to_python(const StateDict& dict);
StateDict read_state_dict(std::string_view metric, const py::object& object);

/// A float, a dict or a tensor.
py::object value_to_python(const Metric& metric, const at::Tensor& value);

/// `inputs(self)` is for read_update, and `values(self, result)` converts that of compute().
template <class T, class InputsOf, class Values>
void bind_stateful(py::class_<T>& kind, InputsOf inputs, Values values) {
  constexpr auto kSelf = py::return_value_policy::reference;  // the object that was called
  const auto chained = [](T& self, auto work) -> T& { return without_gil(work), self; };
  const py::arg_v group = py::arg("group") = py::none();
  kind.def(
          "update",
          [=](T& self, py::object y_pred, py::object y, py::object groups, py::handle mask,
              py::handle ids, py::handle weights) -> T& {
            const UpdateArguments given = read_update(
                self.name(), self.arbiter(), inputs(self),
                {std::move(y_pred), std::move(y), std::move(groups), mask, ids, weights});
            return chained(self, [&] {
              given.typed ? self.update(*given.typed)
                          : self.update(given.y_pred, given.y, given.options);
            });
          },
          py::arg("y_pred"), py::arg("y") = py::none(), py::arg("groups") = py::none(),
          py::kw_only(), py::arg("mask") = py::none(), py::arg("ids") = py::none(),
          py::arg("weights") = py::none(), kSelf,
          "Adds a batch, given as arguments or as one tuple. Never waits for queued device work.")
      .def(
          "compute",
          [=](const T& self, py::handle sync, py::handle ranks) {
            const Ranks covered = read_ranks(self.name(), sync, ranks).value_or(Ranks());
            return values(self, without_gil([&] { return self.compute(covered); }));
          },
          py::kw_only(), py::arg("sync") = true, group,
          R"(The value so far, after one wait for each device used. A scalar is a float.

It covers all the ranks of `group`, or of the default group if there is one, unless sync=False.)")
      .def(
          "reset", [=](T& self) -> T& { return chained(self, [&] { self.reset(); }); }, kSelf,
          "Forgets the data.")
      .def(
          "merge",
          [=](T& self, py::handle other) -> T& {
            if (!py::isinstance<T>(other))
              throw_type_error({self.name(), "other"}, "of the same kind", other);
            const auto& theirs = other.cast<const T&>();
            return chained(self, [&] { self.merge(theirs); });
          },
          py::arg("other"), kSelf, "Adds the data of another of the same kind and options.")
      .def(
          "clone", [](const T& self) { return without_gil([&] { return self.clone(); }); },
          "An independent copy with the same options and data.")
      .def(
          "to",
          [=](T& self, py::handle device) -> T& {
            const c10::Device home = read_device(device, {self.name(), "device"});
            return chained(self, [&] { self.to(home); });
          },
          py::arg("device"), kSelf, "Makes `device` the home, and gathers the state there.")
      .def(
          "state_dict",
          [](const T& self, py::handle sync, py::handle ranks) {
            const std::optional<Ranks> covered = read_ranks(self.name(), sync, ranks);
            return to_python(without_gil([&] { return self.state_dict(covered); }));
          },
          py::kw_only(), py::arg("sync") = false, group,
          R"(A copy of this rank's data, as host tensors and primitives.

With sync=True it is that of all ranks, which must all call it; loaded on any ranks, it counts once.)")
      .def(
          "load_state_dict",
          [=](T& self, const py::object& given) -> T& {
            StateDict dict = read_state_dict(self.name(), given);
            return chained(self, [&] { self.load_state_dict(std::move(dict)); });
          },
          py::arg("state_dict"), kSelf, "Replaces the data, once all of it has been checked.")
      .def(
          "save",
          [](const T& self, const std::filesystem::path& path, py::handle sync, py::handle ranks) {
            const std::optional<Ranks> covered = read_ranks(self.name(), sync, ranks);
            without_gil([&] { self.save(path, covered); });
          },
          py::arg("path"), py::kw_only(), py::arg("sync") = false, group,
          "Writes state_dict() to a file, atomically.")
      .def(
          "load",
          [=](T& self, const std::filesystem::path& path) -> T& {
            return chained(self, [&] { self.load(path); });
          },
          py::arg("path"), kSelf, "Replaces the data with a file's. It runs no code from it.")
      .def("__reduce__",
           [](py::handle self) {
             return py::module_::import("devmetrics._pickling").attr("reduce")(self);
           })
      .def_property_readonly(
          "device",
          [](const T& self) { return to_python(without_gil([&] { return self.device(); })); },
          "The home: where inputs on the host are scored.")
      .def_property_readonly(
          "arbiter", [](const T& self) { return self.arbiter(); },
          "The DeviceArbiter that places the work.");
}

}  // namespace devmetrics::python
