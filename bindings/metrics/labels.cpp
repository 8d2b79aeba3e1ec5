#include "metrics/labels.h"

#include <ATen/ops/tensor.h>

#include <algorithm>

#include "common/foreign.h"

namespace devmetrics::python {
namespace {

constexpr const char* kLabel = "an integer, a string or a tuple of those";
constexpr const char* kLabels = "a sequence of integers, strings or tuples";

py::tuple entries_of(py::handle given, Argument argument) {
  py::object listed = py::hasattr(given, "tolist") ? given.attr("tolist")()
                                                   : py::reinterpret_borrow<py::object>(given);
  if (!is_sequence(listed)) throw_type_error(argument, kLabels, given);
  return listed;
}

GroupLabel::Field read_field(py::handle given, Argument argument) {
  if (py::isinstance<py::str>(given)) return read_as<std::string>(given, argument);
  if (PyBool_Check(given.ptr())) return int64_t{given.ptr() == Py_True};
  if (PyIndex_Check(given.ptr()) == 0) throw_type_error(argument, kLabel, given);
  const int64_t number = read_as<int64_t>(given, argument);
  // That clamps, which would put all the labels beyond a limit into one group.
  const bool is_exact =
      (number != INT64_MAX && number != INT64_MIN) || given.equal(py::int_(number));
  TORCH_CHECK_VALUE(is_exact, argument.function, ": ", argument.name,
                    " must fit 64 bits; pass a larger number as a string");
  return number;
}

const int64_t* integer_in(const GroupLabel& label) {
  return label.is_tuple ? nullptr : std::get_if<int64_t>(&label.fields.front());
}

bool are_integers(const std::vector<GroupLabel>& labels) {
  return std::ranges::all_of(labels, [](const auto& each) { return integer_in(each) != nullptr; });
}

std::vector<int64_t> numbers_for(const std::vector<GroupLabel>& labels) {
  std::vector<int64_t> numbers;
  numbers.reserve(labels.size());
  for (const GroupLabel& label : labels)
    numbers.push_back(integer_in(label) != nullptr ? *integer_in(label) : detail::key_of(label));
  return numbers;
}

at::Tensor numbers_in(const Labelled& labelled) {
  if (labelled.labels.empty()) return labelled.numbers;
  return at::tensor(numbers_for(labelled.labels), at::kLong).take(labelled.numbers);
}

}  // namespace

GroupLabel read_label(py::handle given, Argument argument) {
  if (!py::isinstance<py::tuple>(given))
    return std::visit([](auto field) { return GroupLabel(std::move(field)); },
                      read_field(given, argument));
  std::vector<GroupLabel::Field> fields;
  for (const py::handle field : given) fields.push_back(read_field(field, argument));
  return GroupLabel(std::move(fields));
}

py::object to_python(const GroupLabel& label) {
  py::list fields;
  for (const GroupLabel::Field& field : label.fields)
    std::visit([&](const auto& value) { fields.append(value); }, field);
  return label.is_tuple ? py::tuple(fields) : py::object(fields[0]);
}

Labelled read_labels(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  if (given.is_none()) return {};
  if (holds_numbers(given)) return {read_array(arbiter, given, argument), {}};
  const std::string each = c10::str("each of ", argument.name);
  const py::dict places;
  std::vector<int64_t> indices;
  Labelled labelled;
  for (const py::handle entry : entries_of(given, argument)) {
    if (PyObject* place = PyDict_GetItem(places.ptr(), entry.ptr())) {
      indices.push_back(PyLong_AsLongLong(place));
      continue;
    }
    indices.push_back(std::ssize(labelled.labels));
    labelled.labels.push_back(read_label(entry, {argument.function, each}));
    places[entry] = indices.back();
  }
  labelled.numbers = at::tensor(indices, at::kLong);
  return are_integers(labelled.labels) ? Labelled{numbers_in(labelled), {}} : labelled;
}

at::Tensor read_clusters(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  return numbers_in(read_labels(arbiter, given, argument));
}

Setting read_declared_groups(py::handle given, Argument argument, std::vector<GroupLabel>& labels) {
  auto listed = py::reinterpret_borrow<py::object>(given);
  if (py::isinstance<py::str>(given) && given.attr("startswith")("[").cast<bool>())
    listed = py::module_::import("ast").attr("literal_eval")(given);
  const std::string each = c10::str("each of ", argument.name);
  std::vector<GroupLabel> all;
  py::list plain;
  for (const py::handle entry : entries_of(listed, argument))
    plain.append(to_python(all.emplace_back(read_label(entry, {argument.function, each}))));
  if (are_integers(all)) return numbers_for(all);
  labels = std::move(all);
  // Unlike repr(), this does not depend on the version of Unicode that Python knows.
  return py::module_::import("builtins").attr("ascii")(plain).cast<std::string>();
}

}  // namespace devmetrics::python
