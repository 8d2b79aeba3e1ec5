#include "placement/arbiter.h"

#include "common/call.h"
#include "common/foreign.h"
#include "devmetrics/float64.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

c10::Device device_of(py::handle object, Argument argument) {
  if (is_tensor(object)) return unpack_tensor(object).device();
  if (py::isinstance<Kernel>(object)) return object.cast<const Kernel&>().device();
  if (has_dlpack(object)) return device_of_array(object, argument);
  return read_device(object, argument);
}

Decision explain(const DeviceArbiter& self, py::handle kernel, const py::tuple& inputs) {
  std::vector<c10::Device> devices;
  for (const py::handle input : inputs)
    devices.push_back(device_of(input, {"explain", "each input"}));
  return self.explain_devices(device_of(kernel, {"explain", "kernel"}), std::move(devices));
}

Kernel keep(const DeviceArbiter& self, py::handle tensor) {
  const at::Tensor original = read_array(self, tensor, {"keep", "tensor"});
  return without_gil([&] { return self.keep(original); });
}

py::object replica(const DeviceArbiter& self, const Kernel& kernel, py::handle device,
                   py::handle dtype) {
  const c10::Device target = read_device(device, {"replica", "device"});
  std::optional<at::ScalarType> type;
  read(dtype, {"replica", "dtype"}, type);
  return to_python(without_gil([&] { return self.replica(kernel, target, type); }));
}

py::object resolve(py::handle device) {
  return to_python(DeviceArbiter::resolve(read_device(device, {"resolve", "device"})));
}

void bind_ledger(py::module_& module) {
  py::class_<Traffic>(module, "Traffic", "Copies in one direction.")
      .def_readonly("copies", &Traffic::copies)
      .def_readonly("bytes", &Traffic::bytes)
      .def("__repr__", [](Traffic self) {
        return c10::str("Traffic(copies=", self.copies, ", bytes=", self.bytes, ")");
      });
  py::class_<Ledger>(module, "Ledger",
                     "The copies that one arbiter had made when ledger() was called.")
      .def_readonly("host_to_device", &Ledger::host_to_device)
      .def_readonly("device_to_host", &Ledger::device_to_host)
      .def_readonly("device_to_device", &Ledger::device_to_device)
      .def_readonly("same_device", &Ledger::same_device)
      .def_property_readonly("reasons",
                             [](const Ledger& self) {
                               return py::dict(py::arg("device") = self.reasons.device,
                                               py::arg("dtype") = self.reasons.dtype,
                                               py::arg("contiguity") = self.reasons.contiguity);
                             })
      .def_readonly("skipped", &Ledger::skipped)
      .def_property_readonly("copies", &Ledger::copies)
      .def_property_readonly("bytes", &Ledger::bytes)
      .def("__repr__", [](const Ledger& self) { return c10::str(self); });
}

}  // namespace

void bind_placement(py::module_& module) {
  bind_ledger(module);
  module.def("_supports_float64", [](py::handle device) {
    const c10::Device named = read_device(device, {"supports_float64", "device"});
    return without_gil([&] { return detail::supports_float64(DeviceArbiter::resolve(named)); });
  });
  py::class_<Kernel>(module, "Kernel",
                     "A constant tensor, such as a filter's window, that is copied to each device "
                     "only once. DeviceArbiter.keep makes one.")
      .def_property_readonly("tensor", [](const Kernel& self) { return to_python(self.tensor()); })
      .def_property_readonly("device", [](const Kernel& self) { return to_python(self.device()); });
  py::class_<DeviceArbiter> arbiter(
      module, "DeviceArbiter",
      "Moves tensors between devices as a Policy says, and counts the copies.");
  bind_moves(module, arbiter);
  bind_place(module, arbiter);
  arbiter.def(py::init([](const py::args& positional, const py::kwargs& keywords) {
                const py::object policy =
                    Signature("DeviceArbiter(policy=None)").match(positional, keywords)[0];
                return DeviceArbiter(
                    policy.is_none()
                        ? Policy()
                        : instance_of<Policy>(policy, {"DeviceArbiter", "policy"}, "a Policy"));
              }),
              "DeviceArbiter(policy=Policy())");
  def(arbiter, "keep(self, tensor)",
      "Returns a Kernel, which owns a copy of `tensor` and caches one copy for each device.",
      [](Given given) { return py::cast(keep(arbiter_in(given), given[1])); });
  def(arbiter, "replica(self, kernel, device, dtype=None)",
      "A Kernel's copy on `device`, in `dtype` if that is given. Each such copy is made only once.",
      [](Given given) {
        const auto& kernel =
            instance_of<Kernel>(given[1], {"replica", "kernel"}, "a Kernel, from keep()");
        return replica(arbiter_in(given), kernel, given[2], given[3]);
      });
  def(arbiter, "resolve(device)",
      "The device that a name means now, such as cuda:0 for 'cuda'. Raises ValueError if there is "
      "none.",
      [](Given given) { return resolve(given[0]); });
  def(arbiter, "explain(self, kernel, *inputs)",
      "What `place` would do with these tensors or devices, and why. Moves nothing.",
      [](Given given) { return py::cast(explain(arbiter_in(given), given[1], given[2])); });
  def(arbiter, "ledger(self)",
      "This arbiter's copies and bytes in each direction, and the tensors that needed no copy.",
      [](Given given) { return py::cast(arbiter_in(given).ledger()); });
  arbiter.def_property_readonly("policy", [](const DeviceArbiter& self) { return self.policy(); });
}

}  // namespace devmetrics::python
