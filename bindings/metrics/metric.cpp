// The classes Metric and SampleMetric.
#include "devmetrics/sample_metric.h"
#include "metrics/classes.h"
#include "metrics/methods.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

/// `ranks` holds sync and group.
template <class Take>
py::object take_samples(Given given, Given ranks, Take take) {
  const auto* self = dynamic_cast<const SampleMetric*>(&self_in<Metric>(given));
  if (self == nullptr) throw_type_error({"SampleMetric", "self"}, "a SampleMetric", given[0]);
  const Ranks covered = read_ranks(self->name(), ranks[0], ranks[1]).value_or(Ranks());
  return to_python(without_gil([&] { return take(*self, covered); }));
}

void bind_metric(py::module_& module) {
  Held<Metric>::bind(
      module, "devmetrics._native.Metric",
      R"(The base of every metric. Calls may come from several threads, and one that raises changes nothing.

For a metric of your own, derive from it, declare `states`, and write `measure` and `finish`.)");
  const py::handle type = Held<Metric>::type;
  bind_methods<Metric>(value_to_python);
  def(type, "__init__(self, *arguments, **options)",
      "For a metric of your own: its options by keyword, and `device` and `arbiter`.",
      [](Given given) {
        return py::module_::import("devmetrics._custom.declaring")
            .attr("construct")(given[0], given[1], given[2]);
      });
  def(type, "clone(self)", "An independent copy with the same options and data.", [](Given given) {
    const Held<Metric>& held = Held<Metric>::of(given[0]);
    return Held<Metric>::like(given[0], without_gil([&] { return held.value->clone(); }),
                              held.keeps);
  });
  def(type, "compute_tensor(self)",
      "This rank's value as a tensor, on the accelerator that was used last, or else on the host. "
      "If invalid values were found on a device, a floating-point value is NaN.",
      [](Given given) -> py::object {
        if (const py::handle script = script_in<Metric>(given))
          return script.attr("compute_tensor")(given[0]);
        return to_python(
            without_gil([&self = self_in<Metric>(given)] { return self.compute_tensor(); }));
      });
  def(type, "__repr__(self)", "",
      [](Given given) { return py::str(c10::str(self_in<Metric>(given))); });
  def_property(type, "options", "The options that decide the value, as the constructor takes them.",
               [](Given given) { return to_python(self_in<Metric>(given).settings()); });
  def_property(type, "_gives_dict", "",
               [](Given given) { return py::bool_(gives_dict(self_in<Metric>(given))); });
  def_property(type, "_extractor", "Its own feature extractor, or that of its base metric.",
               extractor_in);
  def_property(type, "_base", "", base_in);
}

}  // namespace

void bind_metrics(py::module_& module) {
  bind_metric(module);
  const py::object of_samples =
      add_class(module, "SampleMetric", Held<Metric>::type,
                "A metric that scores each sample. With per_sample=True it keeps those scores, and "
                "samples with the same id count once.");
  def(of_samples, "samples(self, *, sync=True, group=None)",
      "Each sample's id and score, on the host.", [](Given given) {
        return take_samples(
            given, given.subspan(1),
            [](const SampleMetric& self, const Ranks& ranks) { return self.samples(ranks); });
      });
  def(of_samples, "worst(self, k, *, sync=True, group=None)",
      "The ids and scores of the `k` worst samples, worst first.", [](Given given) {
        const auto k = read_as<int64_t>(given[1], {self_in<Metric>(given).name(), "k"});
        return take_samples(
            given, given.subspan(2),
            [&](const SampleMetric& self, const Ranks& ranks) { return self.worst(k, ranks); });
      });
  add_defined_classes(module);
}

}  // namespace devmetrics::python
