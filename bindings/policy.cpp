#include "devmetrics/policy.h"

#include <pybind11/stl.h>

#include <array>

#include "convert.h"
#include "families.h"

namespace devmetrics::python {
namespace {

// In the order of the enums.
constexpr std::array kKernelNames{"host", "accelerator", "any"};
constexpr std::array kInputsNames{"host", "kernel_device", "other_accelerator",
                                  "host_and_accelerator", "two_accelerators"};
constexpr std::array kRunOnNames{"inputs", "kernel", "nowhere"};

template <class Enum>
Enum parse(std::span<const char* const> names, const char* argument, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  TORCH_CHECK_VALUE(found != names.end(), "Policy.Row: ", argument, " is '", name,
                    "', but must be one of ", c10::Join(", ", names));
  return static_cast<Enum>(found - names.begin());
}

Policy::Row make_row(const std::string& kernel, const std::string& inputs,
                     const std::string& run_on, std::string reason, bool warn) {
  return {parse<Policy::KernelOn>(kKernelNames, "kernel", kernel),
          parse<Policy::InputsOn>(kInputsNames, "inputs", inputs),
          parse<Policy::RunOn>(kRunOnNames, "run_on", run_on), std::move(reason), warn};
}

template <class Enum>
auto name_getter(std::span<const char* const> names, Enum Policy::Row::* field) {
  return [=](const Policy::Row& row) { return names[static_cast<size_t>(row.*field)]; };
}

}  // namespace

void bind_policy(py::module_& module) {
  py::class_<Decision>(module, "Decision", "What a policy makes of one set of devices.")
      .def_property_readonly("device", [](const Decision& self) { return to_python(self.device); })
      .def_readonly("moves_kernel", &Decision::moves_kernel)
      .def_readonly("moves_inputs", &Decision::moves_inputs)
      .def_readonly("warns", &Decision::warns)
      .def_readonly("refused", &Decision::refused)
      .def_readonly("reason", &Decision::reason)
      .def("__repr__", [](const Decision& self) {
        return (self.refused ? "refused; " : c10::str("runs on ", self.device, "; ")) + self.reason;
      });

  py::class_<Policy> policy(
      module, "Policy", "A table from where a kernel and its inputs are to where the work runs.");
  py::class_<Policy::Row>(policy, "Row", R"(One row of the table.

kernel: "host", "accelerator" or "any".
inputs: "host", "kernel_device", "other_accelerator", "host_and_accelerator" or "two_accelerators".
run_on: "inputs" (the first accelerator among them, or else the host), "kernel" or "nowhere".)")
      .def(py::init(&make_row), py::arg("kernel"), py::arg("inputs"), py::arg("run_on"),
           py::arg("reason") = "a row of the user's own", py::arg("warn") = false)
      .def_property_readonly("kernel", name_getter(kKernelNames, &Policy::Row::kernel))
      .def_property_readonly("inputs", name_getter(kInputsNames, &Policy::Row::inputs))
      .def_property_readonly("run_on", name_getter(kRunOnNames, &Policy::Row::run_on))
      .def_readonly("reason", &Policy::Row::reason)
      .def_readonly("warn", &Policy::Row::warn);
  policy
      .def(py::init<std::vector<Policy::Row>>(), py::arg("rows") = py::tuple(),
           "The default table, after `rows`. The first row that matches decides.")
      .def_static("follow_inputs", &Policy::follow_inputs, "Inputs never move; the kernel does.")
      .def_static("strict", &Policy::strict, "A move of inputs is an error.")
      .def_property_readonly("rows", [](const Policy& self) { return self.rows(); });
}

}  // namespace devmetrics::python
