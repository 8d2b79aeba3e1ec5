#include <ATen/ops/empty.h>

#include "call.h"
#include "convert.h"
#include "devmetrics/sample_metric.h"
#include "families.h"
#include "foreign.h"
#include "ranks.h"

namespace devmetrics::python {
namespace {

// A method returns the Python object that it was called on.
constexpr auto kSelf = py::return_value_policy::reference;

at::Tensor read_ids(const Metric& self, py::handle ids) {
  const Argument argument{self.name(), "ids"};
  if (has_dlpack(ids)) return read_array(self.arbiter(), ids, argument);
  std::vector<int64_t> values;
  read(ids, {self.name(), "each of ids (use an index in place of a name)"}, values);
  at::Tensor tensor = at::empty({std::ssize(values)}, at::kLong);
  std::ranges::copy(values, tensor.mutable_data_ptr<int64_t>());
  return tensor;
}

Metric& update(Metric& self, py::object y_pred, py::object y, py::handle mask, py::handle ids) {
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
  UpdateOptions options;
  if (!mask.is_none()) options.mask = read_array(self.arbiter(), mask, {self.name(), "mask"});
  if (!ids.is_none()) options.ids = read_ids(self, ids);
  without_gil([&] { self.update(batch.y_pred, batch.y, options); });
  return self;
}

py::object compute(const Metric& self, py::handle sync, py::handle group) {
  const Ranks ranks = read_ranks(self, sync, group);
  const at::Tensor value = without_gil([&] { return self.compute(ranks); });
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

py::object as_tuple(const Samples& samples) {
  return py::module_::import("devmetrics._samples")
      .attr("Samples")(to_python(samples.ids), to_python(samples.scores));
}

py::object samples(const SampleMetric& self, py::handle sync, py::handle group) {
  const Ranks ranks = read_ranks(self, sync, group);
  return as_tuple(without_gil([&] { return self.samples(ranks); }));
}

py::object worst(const SampleMetric& self, py::handle k, py::handle sync, py::handle group) {
  const Ranks ranks = read_ranks(self, sync, group);
  int64_t count = 0;
  read(k, {self.name(), "k"}, count);
  return as_tuple(without_gil([&] { return self.worst(count, ranks); }));
}

}  // namespace

void bind_metric_base(py::module_& module) {
  const py::arg_v sync = py::arg("sync") = true;
  const py::arg_v group = py::arg("group") = py::none();
  py::class_<Metric> metric(
      module, "Metric",
      "The base of every metric. Calls may come from several threads, and one "
      "that raises changes nothing.");
  bind_saving(metric);
  metric
      .def("update", update, py::arg("y_pred"), py::arg("y") = py::none(), py::kw_only(),
           py::arg("mask") = py::none(), py::arg("ids") = py::none(), kSelf,
           "Adds a batch, given as two arguments or one pair. Never waits for queued device work.")
      .def("compute", compute, py::kw_only(), sync, group,
           R"(The value so far, after one wait for each device used. A scalar is a float.

It covers all the ranks of `group`, or of the default group if there is one, unless sync=False.)")
      .def("compute_tensor", compute_tensor,
           "This rank's value, left on the accelerator last used, with no wait. Bad values give "
           "NaN.")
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

  py::class_<SampleMetric, Metric>(module, "SampleMetric",
                                   "A metric that scores each sample. With per_sample=True it "
                                   "keeps those scores, and samples with the same id count once.")
      .def("samples", samples, py::kw_only(), sync, group,
           "Each sample's id and score, on the host.")
      .def("worst", worst, py::arg("k"), py::kw_only(), sync, group,
           "The ids and scores of the `k` worst samples, worst first.");
}

}  // namespace devmetrics::python
