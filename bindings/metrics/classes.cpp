#include "metrics/classes.h"

#include "metrics/methods.h"
#include "metrics/networks.h"
#include "metrics/options.h"

namespace devmetrics::python {
namespace {

using detail::Definition;

/// Moves the arguments that came by position among the keywords.
void name_positional(const Definition& definition, const py::tuple& positional,
                     const py::dict& keywords) {
  std::vector<const char*> names;
  if (definition.part == Definition::Part::kBaseMetric) names.push_back("base_metric");
  if (definition.positional != nullptr) names.push_back(definition.positional);
  for (size_t i = 0; i < positional.size(); ++i) {
    TORCH_CHECK_TYPE(i < names.size() && !keywords.contains(names[i]), definition.name,
                     ": pass options by keyword; they are ",
                     c10::Join(", ", option_names(definition)));
    keywords[names[i]] = positional[i];
  }
}

/// It is given as a metric, or else by its name with its options among the keywords.
py::object take_base_metric(const Definition& definition, const py::dict& keywords) {
  py::object base = keywords.attr("pop")("base_metric", py::none());
  if (base.is_none()) base = keywords.attr("pop")("metric", py::none());
  if (py::isinstance<py::str>(base)) {
    const py::dict others = keywords.attr("copy")();
    for (const std::string& own : option_names(definition)) others.attr("pop")(own, py::none());
    const py::dict theirs;
    for (const auto& [name, value] : others)
      theirs[name.attr("removeprefix")(detail::kBasePrefix)] = keywords.attr("pop")(name);
    base = py::module_::import("devmetrics._native")
               .attr(detail::definition_named(base.cast<std::string>()).name)(**theirs);
  }
  if (!Held<Metric>::is_instance(base))
    throw_type_error({definition.name, "base_metric"}, "a metric", base);
  return base;
}

void construct(const Definition& definition, py::handle self, const py::tuple& positional,
               const py::dict& keywords) {
  name_positional(definition, positional, keywords);
  detail::Parts parts;
  py::object extractor;
  py::object network;
  py::object base;
  if (definition.part == Definition::Part::kBaseMetric) {
    base = take_base_metric(definition, keywords);
    parts.base_metric = Held<Metric>::of(base).value;
    extractor = py::reinterpret_borrow<py::object>(Held<Metric>::of(base).keeps);
  } else if (const char* keyword = network_keyword(definition)) {
    network = keywords.attr("pop")(keyword, py::none());
  }
  const GivenOptions options = read_options(definition.name, definition, keywords);
  if (network) extractor = read_network(definition, network, options, parts);
  parts.groups = options.groups;
  py::object script;
  if (base) {
    script = py::module_::import("devmetrics._custom.wrapping")
                 .attr("script_for")(definition.name, base, to_python(options.settings));
  }
  Held<Metric>::construct(self, without_gil([&] {
                            return detail::make_metric(definition, options.settings,
                                                       options.placement, parts);
                          }),
                          extractor, script);
}

std::string help_for(const detail::Family& family, const Definition& definition) {
  Settings defaults;
  for (const detail::Option& option : definition.options.all)
    defaults.emplace_back(option.name, option.fallback);
  const std::string options = c10::str("Options, by keyword: ", to_string(defaults),
                                       defaults.empty() ? "" : ", ", "device='cpu', arbiter=None.");
  const bool wraps = definition.part == Definition::Part::kBaseMetric;
  const char* const arguments =
      definition.value == Definition::Value::kOfBaseMetric ? "(devmetrics.Accuracy(), 10)"
      : definition.value == Definition::Value::kEstimate ? "(devmetrics.Accuracy())"
                                                         : "(devmetrics.Accuracy(), groups=[0, 1])";
  return c10::str(
      definition.doc, "\n\n",
      definition.options_help != nullptr ? definition.options_help : options,
      "\n\n>>> metric = devmetrics.", definition.name,
      wraps ? arguments : c10::str("(", definition.arguments, ")"), "\n>>> value = metric.update(",
      definition.example != nullptr ? definition.example : family.example, ").compute()");
}

}  // namespace

py::object extractor_in(Given given) {
  PyObject* kept = Held<Metric>::of(given[0]).keeps;
  return kept == nullptr ? py::none() : py::reinterpret_borrow<py::object>(kept);
}

py::object base_in(Given given) {
  const Held<Metric>& held = Held<Metric>::of(given[0]);
  const Metric* base = detail::base_metric_of(*held.value);
  if (base == nullptr) return py::none();
  if (held.script != nullptr) return py::handle(held.script).attr("base");
  py::object made = Held<Metric>::type.attr("__new__")(
      py::module_::import("devmetrics._native").attr(base->name().c_str()));
  Held<Metric>::construct(made, without_gil([&] { return base->clone(); }), held.keeps);
  return made;
}

py::object add_class(py::module_& module, const char* name, py::handle base,
                     const std::string& doc) {
  const py::dict members(py::arg("__module__") = module.attr("__name__"), py::arg("__doc__") = doc,
                         py::arg("__slots__") = py::tuple());
  py::object type = py::type::handle_of(base)(name, py::make_tuple(base), members);
  module.attr(name) = type;
  return type;
}

void add_defined_classes(py::module_& module) {
  for (const detail::Family& family : detail::families()) {
    for (const Definition& definition : family.definitions) {
      const py::object type =
          add_class(module, definition.name,
                    module.attr(definition.scores_samples ? "SampleMetric" : "Metric"),
                    help_for(family, definition));
      def(type, "__init__(self, *arguments, **options)", "See the class.",
          [&definition](Given given) {
            construct(definition, given[0], given[1], given[2]);
            return py::none();
          });
      if (definition.part == Definition::Part::kFeatureExtractor)
        def_property(type, "feature_extractor", "The callable that it was given, or None.",
                     extractor_in);
      for (const detail::Listing& listing : definition.listings) add_listing(type, listing);
    }
  }
  add_network_methods(module);
  def(module, "_families()", "", [](Given /*none*/) { return describe_families(); });
}

}  // namespace devmetrics::python
