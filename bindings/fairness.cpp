#include "devmetrics/metrics/fairness.h"

#include "bind_metric.h"
#include "call.h"
#include "families.h"

namespace devmetrics::python {
namespace {

/// `base_metric` is a metric, or else its name with its options among the keywords.
auto subgroup_options(const char* name) {
  return [name](const py::args& positional, const py::kwargs& keywords) {
    const bool is_first = !positional.empty() && !keywords.contains("base_metric");
    py::object base =
        is_first ? py::object(positional[0]) : keywords.attr("pop")("base_metric", py::none());
    py::kwargs own = keywords;
    if (py::isinstance<py::str>(base)) {
      own = py::kwargs();
      for (const char* key : {"groups", "device", "arbiter"}) {
        if (keywords.contains(key)) own[key] = keywords.attr("pop")(key);
      }
      base = py::module_::import("devmetrics._native").attr(base)(**keywords);
    }
    if (!py::isinstance<Metric>(base)) throw_type_error({name, "base_metric"}, "a metric", base);
    const py::args rest =
        positional[py::slice(is_first ? 1 : 0, std::nullopt, 1)].cast<py::tuple>();
    auto options = read_options<metrics::SubgroupOptions>(name, rest, own, "groups");
    options.base_metric = holding(base, base.cast<const Metric*>());
    return options;
  };
}

}  // namespace

void bind_fairness(py::module_& module) {
  const Binder bind{module,
                    "torch.randn(16, 6), torch.randint(6, (16,)), groups=torch.arange(16) % 2"};
  Binder{module, "torch.randn(16, 6), torch.randint(6, (16,))"}.metric<metrics::SelectionRate>(
      "SelectionRate", "For each class or label, the share of samples for which it is predicted.");
  Binder{module, bind.inputs, "devmetrics.Accuracy(), groups=[0, 1]"}
      .custom<metrics::SubgroupMetric>("SubgroupMetric",
                                       "The value of base_metric for each group, and NaN for one "
                                       "that has none. update() takes groups, on the host.",
                                       subgroup_options("SubgroupMetric"));
  Binder{module, bind.inputs, "devmetrics.Accuracy(), groups=[0, 1]"}
      .custom<metrics::SubgroupDifference>(
          "SubgroupDifference",
          "The largest gap between two groups in any element of base_metric's value. update() "
          "takes groups, on the host.",
          subgroup_options("SubgroupDifference"));
  bind.metric<metrics::SubgroupAccuracyDifference>(
      "SubgroupAccuracyDifference",
      "The largest gap in Accuracy between two groups. update() takes groups.", "groups");
  bind.metric<metrics::DemographicParityDifference>(
      "DemographicParityDifference",
      "The largest gap in any class's SelectionRate between two groups. update() takes groups.",
      "groups");
}

}  // namespace devmetrics::python
