// The native halves of watch() and transfer_guard(); see devmetrics/_watch.py.
#include "devmetrics/watch.h"

#include <pybind11/stl.h>

#include "common/convert.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

std::string calling_line() {
  const py::gil_scoped_acquire gil;
  return py::module_::import("devmetrics._watch").attr("calling_line")().cast<std::string>();
}

GuardLevel level_of(const std::string& name) {
  if (name == "allow") return GuardLevel::kAllow;
  return name == "log" ? GuardLevel::kLog : GuardLevel::kDisallow;
}

/// Python may drop a guard at any time, where a destructor that throws would end the process.
struct QuietGuard {
  explicit QuietGuard(const std::string& level)
      : guard(std::make_unique<TransferGuard>(level_of(level), calling_line)) {}
  QuietGuard(const QuietGuard&) = delete;
  QuietGuard& operator=(const QuietGuard&) = delete;
  ~QuietGuard() { guard->dismiss(); }

  std::unique_ptr<TransferGuard> guard;
};

}  // namespace

void bind_watch(py::module_& module) {
  py::class_<Transfers>(module, "Transfers", "One row of a watch's table.")
      .def_readonly("op", &Transfers::op)
      .def_property_readonly("source", [](const Transfers& self) { return to_python(self.source); })
      .def_property_readonly("destination",
                             [](const Transfers& self) { return to_python(self.destination); })
      .def_readonly("blocking", &Transfers::blocking)
      .def_readonly("where", &Transfers::where)
      .def_readonly("count", &Transfers::count)
      .def_readonly("bytes", &Transfers::bytes);
  py::class_<Watch>(module, "OpenWatch")
      .def(py::init([] { return std::make_unique<Watch>(nullptr, calling_line); }))
      .def("close", &Watch::close)
      .def("transfers", &Watch::transfers)
      .def("table", &Watch::table);
  py::class_<QuietGuard>(module, "OpenGuard")
      .def(py::init<std::string>())
      .def("close", [](QuietGuard& self) { self.guard->close(); })
      .def("dismiss", [](QuietGuard& self) { self.guard->dismiss(); });
}

}  // namespace devmetrics::python
