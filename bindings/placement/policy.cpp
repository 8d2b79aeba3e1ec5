#include "devmetrics/policy.h"

#include <pybind11/stl.h>

#include <array>

#include "common/convert.h"
#include "common/signature.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

// In the order of the enums.
constexpr std::array kKernelNames{"host", "accelerator", "any"};
constexpr std::array kInputsNames{"host", "kernel_device", "other_accelerator",
                                  "host_and_accelerator", "two_accelerators"};
constexpr std::array kRunOnNames{"inputs", "kernel", "nowhere"};

template <class Enum>
Enum parse(std::span<const char* const> names, const char* argument, py::handle given) {
  const auto name = read_as<std::string>(given, {"Policy.Row", argument});
  const auto found = std::ranges::find(names, name);
  TORCH_CHECK_VALUE(found != names.end(), "Policy.Row: ", argument, " is '", name,
                    "', but must be one of ", c10::Join(", ", names));
  return static_cast<Enum>(found - names.begin());
}

constexpr const char* kRowSignature =
    "Policy.Row(kernel, inputs, run_on, reason=\"a row of the user's own\", warn=False)";

Policy::Row make_row(const py::args& positional, const py::kwargs& keywords) {
  const Signature::Matched given = Signature(kRowSignature).match(positional, keywords);
  return {parse<Policy::KernelOn>(kKernelNames, "kernel", given[0]),
          parse<Policy::InputsOn>(kInputsNames, "inputs", given[1]),
          parse<Policy::RunOn>(kRunOnNames, "run_on", given[2]),
          read_as<std::string>(given[3], {"Policy.Row", "reason"}),
          static_cast<bool>(py::bool_(given[4]))};
}

Policy make_policy(const py::args& positional, const py::kwargs& keywords) {
  const py::object given = Signature("Policy(rows=())").match(positional, keywords)[0];
  if (!py::isinstance<py::iterable>(given))
    throw_type_error({"Policy", "rows"}, "a list of Policy.Row", given);
  std::vector<Policy::Row> rows;
  for (const py::handle row : given)
    rows.push_back(instance_of<Policy::Row>(row, {"Policy", "each of rows"}, "a Policy.Row"));
  return Policy(std::move(rows));
}

template <class Enum>
auto name_getter(std::span<const char* const> names, Enum Policy::Row::* field) {
  return [=](const Policy::Row& row) { return names[static_cast<size_t>(row.*field)]; };
}

}  // namespace

void bind_policy(py::module_& module) {
  py::class_<Decision>(module, "Decision", "What a Policy decides for given devices, and why.")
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
      module, "Policy",
      "A table that picks the device to run on, given the devices of an operation's inputs and of "
      "its `kernel`. That is the tensor that it owns, such as a filter's window; for a metric it "
      "stands for the home device.");
  py::class_<Policy::Row>(policy, "Row", R"(One row of the table.

kernel: "host", "accelerator" or "any".
inputs: "host", "kernel_device", "other_accelerator", "host_and_accelerator" or "two_accelerators".
run_on: "inputs" (the first accelerator among them, or else the host), "kernel" or "nowhere".)")
      .def(py::init(&make_row), kRowSignature)
      .def_property_readonly("kernel", name_getter(kKernelNames, &Policy::Row::kernel))
      .def_property_readonly("inputs", name_getter(kInputsNames, &Policy::Row::inputs))
      .def_property_readonly("run_on", name_getter(kRunOnNames, &Policy::Row::run_on))
      .def_readonly("reason", &Policy::Row::reason)
      .def_readonly("warn", &Policy::Row::warn);
  policy
      .def(py::init(&make_policy),
           "Policy(rows=()): `rows`, followed by the default table. The first row that matches "
           "decides.")
      .def_property_readonly("rows", [](const Policy& self) { return self.rows(); });
  def(policy, "follow_inputs()",
      "A policy that never moves inputs. An operation's own tensors are copied to them.",
      [](Given /*none*/) { return py::cast(Policy::follow_inputs()); });
  def(policy, "strict()", "A policy under which it is an error if inputs would have to move.",
      [](Given /*none*/) { return py::cast(Policy::strict()); });
}

}  // namespace devmetrics::python
