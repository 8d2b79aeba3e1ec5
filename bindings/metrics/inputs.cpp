#include "metrics/inputs.h"

#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>

#include "common/foreign.h"
#include "metrics/typed_inputs.h"

namespace devmetrics::python {
namespace {

struct GivenArguments {
  py::object y_pred;
  py::object y;
  py::object groups;
  py::handle mask;
  py::handle ids;
  py::handle weights;
};

at::Tensor read_integers(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  if (given.is_none()) return {};
  if (has_dlpack(given)) return read_array(arbiter, given, argument);
  std::vector<int64_t> values;
  read(given,
       {argument.function,
        c10::str("each of ", argument.name, " (use an index in place of a name)")},
       values);
  return at::tensor(values, at::kLong);
}

/// Spreads a batch that came as one tuple.
void unpack(std::string_view name, Inputs inputs, GivenArguments& given) {
  const bool is_list =
      py::isinstance<py::tuple>(given.y_pred) || py::isinstance<py::list>(given.y_pred);
  const size_t count = is_list ? py::len(given.y_pred) : 0;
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

}  // namespace

Inputs inputs_of(const MetricGroup& group) {
  const Inputs inputs = group.members().front().second->inputs();
  for (const auto& [name, metric] : group.members()) {
    if (metric->inputs() != inputs) return Inputs::kPair;
  }
  return inputs;
}

at::Tensor read_weights(const DeviceArbiter& arbiter, py::handle given, Argument argument) {
  if (given.is_none()) return {};
  if (PyFloat_Check(given.ptr())) return at::full({}, given.cast<double>(), at::kDouble);
  if (is_tensor(given) || has_dlpack(given)) return read_array(arbiter, given, argument);
  return unpack_tensor(py::module_::import("devmetrics._masking")
                           .attr("as_numbers")(argument.function, argument.name, given));
}

Signature update_signature() {
  return Signature("update(y_pred, y=None, groups=None, *, mask=None, ids=None, weights=None)");
}

UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter, Inputs inputs,
                            const Signature::Matched& matched) {
  GivenArguments given{matched[0], matched[1], matched[2], matched[3], matched[4], matched[5]};
  if (given.y.is_none()) unpack(name, inputs, given);
  if ((inputs == Inputs::kTexts || inputs == Inputs::kBoxes) &&
      !(has_dlpack(given.y_pred) && has_dlpack(given.y))) {
    TORCH_CHECK_TYPE(given.groups.is_none() && given.ids.is_none() && given.weights.is_none(), name,
                     " takes no groups, ids or weights");
    if (!given.mask.is_none()) {
      const py::tuple kept =
          py::module_::import("devmetrics._masking")
              .attr("kept_entries")(name, given.y_pred, given.y,
                                    to_python(read_weights(arbiter, given.mask, {name, "mask"})));
      given.y_pred = kept[0];
      given.y = kept[1];
    }
    return {.typed = (inputs == Inputs::kTexts ? read_texts : read_boxes)(name, arbiter,
                                                                          given.y_pred, given.y)};
  }
  const auto input = [&](py::handle object, const char* argument) {
    const bool is_number =
        inputs == Inputs::kWeighted && (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr()));
    return is_number ? at::full({}, object.cast<double>(), at::kDouble)
                     : read_array(arbiter, object, {name, argument});
  };
  return {.y_pred = input(given.y_pred, "y_pred"),
          .y = given.y.is_none() && inputs != Inputs::kPair ? at::Tensor() : input(given.y, "y"),
          .options = {read_weights(arbiter, given.mask, {name, "mask"}),
                      read_integers(arbiter, given.ids, {name, "ids"}),
                      read_integers(arbiter, given.groups, {name, "groups"}),
                      read_weights(arbiter, given.weights, {name, "weights"})}};
}

}  // namespace devmetrics::python
