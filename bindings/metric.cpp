#include "devmetrics/sample_metric.h"
#include "families.h"
#include "stateful.h"

namespace devmetrics::python {
namespace {

template <class Take>
py::object take_samples(const SampleMetric& self, py::handle sync, py::handle group, Take take) {
  const Ranks ranks = read_ranks(self.name(), sync, group).value_or(Ranks());
  const Samples samples = without_gil([&] { return take(ranks); });
  return py::module_::import("devmetrics._samples")
      .attr("Samples")(to_python(samples.ids), to_python(samples.scores));
}

py::object samples(const SampleMetric& self, py::handle sync, py::handle group) {
  return take_samples(self, sync, group, [&](const Ranks& ranks) { return self.samples(ranks); });
}

py::object worst(const SampleMetric& self, py::handle k, py::handle sync, py::handle group) {
  int64_t count = 0;
  read(k, {self.name(), "k"}, count);
  return take_samples(self, sync, group,
                      [&](const Ranks& ranks) { return self.worst(count, ranks); });
}

}  // namespace

void bind_metric_base(py::module_& module) {
  py::class_<Metric> metric(module, "Metric",
                            "The base of every metric. Calls may come from several threads, and "
                            "one that raises changes nothing.");
  bind_stateful(metric, [](const Metric& self) { return self.inputs(); }, value_to_python);
  metric
      .def(
          "compute_tensor",
          [](const Metric& self) {
            return to_python(without_gil([&] { return self.compute_tensor(); }));
          },
          "This rank's value, left on the accelerator last used. Bad values give NaN.")
      .def_property_readonly(
          "options", [](const Metric& self) { return to_python(self.settings()); },
          "The options that decide the value, as the constructor takes them.")
      .def("__repr__", [](const Metric& self) { return c10::str(self); });

  const py::arg_v sync = py::arg("sync") = true;
  const py::arg_v group = py::arg("group") = py::none();
  py::class_<SampleMetric, Metric>(module, "SampleMetric",
                                   "A metric that scores each sample. With per_sample=True it "
                                   "keeps those scores, and samples with the same id count once.")
      .def("samples", samples, py::kw_only(), sync, group,
           "Each sample's id and score, on the host.")
      .def("worst", worst, py::arg("k"), py::kw_only(), sync, group,
           "The ids and scores of the `k` worst samples, worst first.");
}

}  // namespace devmetrics::python
