#include "metrics/inputs.h"

#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "common/foreign.h"
#include "common/signature.h"
#include "metrics/labels.h"
#include "metrics/typed_inputs.h"

namespace devmetrics::python {
namespace {

struct GivenArguments {
  py::object y_pred;
  py::object y;
  py::object groups;
  py::object mask;
  py::object ids;
  py::object weights;
  py::object spacing;
  py::object y_pred_b{};  // null for one model
};

at::Tensor read_ids(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  if (given.is_none()) return {};
  if (holds_numbers(given)) return read_array(arbiter, given, argument);
  std::vector<int64_t> values;
  read(given,
       {argument.function,
        c10::str("each of ", argument.name, " (use an index in place of a name)")},
       values);
  return at::tensor(values, at::kLong);
}

/// A mask, weights or a spacing: None, a tensor, an array, a number or a list of numbers.
at::Tensor read_weights(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  if (given.is_none()) return {};
  if (PyFloat_Check(given.ptr())) return at::full({}, given.cast<double>(), at::kDouble);
  if (is_tensor(given) || has_dlpack(given)) return read_array(arbiter, given, argument);
  return unpack_tensor(py::module_::import("devmetrics._masking")
                           .attr("as_numbers")(argument.function, argument.name, given));
}

bool holds_strings(py::handle given) {
  return PyList_Check(given.ptr()) && py::len(given) > 0 &&
         py::isinstance<py::str>(given[py::int_(0)]);
}

bool is_list(py::handle given) {
  return py::isinstance<py::tuple>(given) || py::isinstance<py::list>(given);
}

/// Spreads a batch that came as one tuple.
void unpack(std::string_view name, Inputs inputs, GivenArguments& given) {
  const size_t count = is_list(given.y_pred) ? py::len(given.y_pred) : 0;
  const bool may_lack_y = inputs == Inputs::kOptionalY || inputs == Inputs::kWeighted;
  // Two numbers must not pass for a value and its weight.
  const bool is_batch = (count == 2 || (count == 3 && given.groups.is_none())) &&
                        (!may_lack_y || has_dlpack(given.y_pred[py::int_(0)]));
  TORCH_CHECK_TYPE(is_batch || may_lack_y, name,
                   ": y is missing; call update(y_pred, y) or update((y_pred, y))");
  if (!is_batch) return;
  const py::sequence all = given.y_pred;
  given.y_pred = all[0];
  given.y = all[1];
  if (count == 3) given.groups = all[2];
}

/// The other libraries' columns become arrays or lists.
void convert_columns(std::string_view name,
                     std::span<const std::pair<const char*, py::object*>> arguments) {
  const auto may_be_column = [](const auto& argument) {
    const py::object& given = *argument.second;
    return given && !given.is_none() && !is_tensor(given) && !PyList_Check(given.ptr()) &&
           !PyFloat_Check(given.ptr()) &&
           std::string_view(Py_TYPE(given.ptr())->tp_name) != "numpy.ndarray";
  };
  if (std::ranges::none_of(arguments, may_be_column)) return;
  const py::dict named;
  for (const auto& [argument, given] : arguments) {
    if (*given) named[argument] = *given;
  }
  const py::dict converted =
      py::module_::import("devmetrics._columns").attr("converted")(name, named);
  for (const auto& [argument, given] : arguments) {
    if (*given) *given = converted[argument];
  }
}

// The signatures are never destroyed, since they hold Python objects.

GivenArguments match_for_one(std::string_view name, Inputs inputs, const py::tuple& positional,
                             const py::dict& keywords) {
  static const auto* const signature = new Signature(
      "update(y_pred, y=None, groups=None, *, mask=None, ids=None, weights=None, spacing=None)");
  const Signature::Matched all = signature->match(positional, keywords);
  GivenArguments given{all[0], all[1], all[2], all[3], all[4], all[5], all[6]};
  if (given.y.is_none()) unpack(name, inputs, given);
  return given;
}

GivenArguments match_for_two(std::string_view name, Inputs inputs, const py::tuple& positional,
                             const py::dict& keywords) {
  static const auto* const signature = new Signature(
      "update(y_pred_a, y_pred_b, y=None, groups=None, *, mask=None, ids=None, weights=None, "
      "spacing=None)");
  const bool is_one_tuple =
      positional.size() == 1 && is_list(positional[0]) && !keywords.contains("y_pred_b");
  const Signature::Matched all =
      signature->match(is_one_tuple ? py::tuple(positional[0]) : positional, keywords);
  TORCH_CHECK_TYPE(!all[2].is_none() || inputs == Inputs::kOptionalY || inputs == Inputs::kWeighted,
                   name, ": y is missing; call update(y_pred_a, y_pred_b, y)");
  return {all[0], all[2], all[3], all[4], all[5], all[6], all[7], all[1]};
}

/// Texts and boxes are lists, so their masked samples are left out before they are read.
void select_entries(std::string_view name, GivenArguments& given, UpdateOptions& options) {
  const at::Tensor mask = std::exchange(options.mask, {});
  const py::object kept_entries = py::module_::import("devmetrics._masking").attr("kept_entries");
  for (py::object* side : {&given.y_pred, &given.y, &given.y_pred_b}) {
    if (*side) *side = kept_entries(name, *side, to_python(mask));
  }
  for (const auto& [argument, values] :
       {std::pair("groups", &options.groups), {"ids", &options.ids}}) {
    if (!values->defined()) continue;
    TORCH_CHECK_VALUE(values->is_cpu() && values->sizes() == mask.sizes(), name, ": ", argument,
                      " has shape ", values->sizes(), " and is on ", values->device(),
                      "; give one for each of the ", mask.numel(), " samples, on the host");
    *values = values->masked_select(mask.ne(0));
  }
}

}  // namespace

Expected expected_by(const Metric& metric) { return {metric.inputs(), detail::takes_of(metric)}; }

Expected expected_by(const MetricGroup& group, std::span<const detail::Data> taken) {
  std::optional<Expected> all;
  for (size_t i = 0; i < group.members().size(); ++i) {
    if (!taken.empty() && taken[i]) continue;
    const Expected own = expected_by(*group.members()[i].second);
    if (!all) all = own;
    if (all->inputs != own.inputs) all->inputs = Inputs::kPair;
    all->takes.clusters |= own.takes.clusters;
    all->takes.second_model |= own.takes.second_model;
    all->takes.extras.add(own.takes.extras);
  }
  return all.value_or(Expected());
}

UpdateOptions read_update_options(std::string_view name, const DeviceArbiter& arbiter,
                                  const detail::Takes& takes, py::object groups, py::object mask,
                                  py::object ids, py::object weights) {
  convert_columns(name,
                  {{{"groups", &groups}, {"mask", &mask}, {"ids", &ids}, {"weights", &weights}}});
  Labelled labelled = read_labels(arbiter, groups, {name, "groups"});
  const bool takes_names = takes.clusters || takes.extras.query_ids;
  return {.mask = read_weights(arbiter, mask, {name, "mask"}),
          .ids = (takes_names ? read_clusters : read_ids)(arbiter, ids, {name, "ids"}),
          .groups = std::move(labelled.numbers),
          .weights = read_weights(arbiter, weights, {name, "weights"}),
          .group_labels = std::move(labelled.labels)};
}

UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter,
                            const Expected& expected, const py::tuple& positional,
                            const py::dict& keywords) {
  const Inputs inputs = expected.inputs;
  GivenArguments given = (expected.takes.second_model ? match_for_two : match_for_one)(
      name, inputs, positional, keywords);
  convert_columns(name, {{{"y_pred", &given.y_pred},
                          {"y_pred_b", &given.y_pred_b},
                          {"y", &given.y},
                          {"mask", &given.mask}}});
  UpdateArguments batch{.options = read_update_options(name, arbiter, expected.takes, given.groups,
                                                       given.mask, given.ids, given.weights)};
  batch.options.spacing = read_weights(arbiter, given.spacing, {name, "spacing"});
  if ((inputs == Inputs::kTexts || inputs == Inputs::kBoxes) &&
      !(holds_numbers(given.y_pred) && holds_numbers(given.y))) {
    if (batch.options.mask.defined()) select_entries(name, given, batch.options);
    const auto read_typed = [&](py::handle y_pred) {
      return inputs == Inputs::kTexts
                 ? read_texts(name, arbiter, y_pred, given.y)
                 : read_boxes(name, arbiter, expected.takes.extras, y_pred, given.y);
    };
    batch.typed = read_typed(given.y_pred);
    if (given.y_pred_b) batch.typed_b = read_typed(given.y_pred_b);
    batch.options.typed_b = batch.typed_b.get();
    return batch;
  }
  const auto input = [&](py::handle object, const char* argument) {
    if (expected.takes.extras.named_labels && !object.is_none())
      return read_clusters(arbiter, object, {name, argument});
    TORCH_CHECK_TYPE(is_tensor(object) || !holds_strings(object), name, ": ", argument,
                     " holds strings, but this metric takes numbers; number the classes from 0, or "
                     "for BERTScore set the option model");
    const bool is_number =
        inputs == Inputs::kWeighted && (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr()));
    return is_number ? at::full({}, object.cast<double>(), at::kDouble)
                     : read_array(arbiter, object, {name, argument});
  };
  batch.y_pred = input(given.y_pred, given.y_pred_b ? "y_pred_a" : "y_pred");
  if (given.y_pred_b) batch.options.y_pred_b = input(given.y_pred_b, "y_pred_b");
  if (!given.y.is_none() || inputs == Inputs::kPair) batch.y = input(given.y, "y");
  return batch;
}

}  // namespace devmetrics::python
