#include "metrics/networks.h"

#include "common/foreign.h"
#include "devmetrics/metrics/generative.h"
#include "devmetrics/metrics/perceptual.h"
#include "metrics/methods.h"

namespace devmetrics::python {
namespace {

py::module_ networks() { return py::module_::import("devmetrics._networks"); }

auto extractor_of(const char* metric, py::handle callable) {
  return [metric, callable, has_warned = std::make_shared<bool>(false)](const at::Tensor& images) {
    const py::gil_scoped_acquire gil;
    if (!*has_warned)
      *has_warned = networks().attr("warn_of_training")(metric, callable).cast<bool>();
    const py::object features = callable(to_python(images));
    if (!is_tensor(features))
      throw_type_error({"feature_extractor", "its output"}, "a tensor", features);
    return unpack_tensor(features);
  };
}

auto backbone_of(py::handle loader) {
  return [loader] {
    const py::gil_scoped_acquire gil;
    detail::NamedTensors weights;
    for (const auto& [name, value] : py::dict(loader())) {
      if (is_tensor(value)) weights.emplace(py::str(name), unpack_tensor(value));
    }
    return weights;
  };
}

auto embedder_of(py::handle callable) {
  return [callable](const std::vector<std::u32string_view>& texts) {
    const py::gil_scoped_acquire gil;
    py::list strings;
    for (const std::u32string_view text : texts) {
      strings.append(py::reinterpret_steal<py::object>(
          PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.data(), std::ssize(text))));
    }
    const py::object embeddings = callable(strings);
    if (!is_tensor(embeddings)) throw_type_error({"model", "its output"}, "a tensor", embeddings);
    return unpack_tensor(embeddings);
  };
}

void add_update_reference(py::handle type) {
  def(type, "update_reference(self, y)", "Adds real samples alone.", [](Given given) {
    auto& self = self_in<Metric>(given);
    const at::Tensor real = read_array(self.arbiter(), given[1], {self.name(), "y"});
    without_gil([&] { detail::add_reference(self, real); });
    return given[0];
  });
}

void add_reference(py::handle fid) {
  def(fid, "reference(self, *, sync=True, group=None)",
      "A metric with only the real samples of all ranks, to save and to merge into others.",
      [](Given given) {
        const Held<Metric>& held = Held<Metric>::of(given[0]);
        const Ranks ranks = read_ranks(held.value->name(), given[1], given[2]).value_or(Ranks());
        return Held<Metric>::like(given[0], without_gil([&] {
                                    std::unique_ptr<Metric> real = held.value->clone();
                                    real->load_state_dict(detail::reference_of(*held.value, ranks));
                                    return real;
                                  }),
                                  held.keeps);
      });
}

void add_loss(py::handle lpips) {
  def(lpips, "loss(self, y_pred, y, *, reduction='mean')",
      "The score of one batch, with a gradient. It adds no data. `reduction` may be 'sum' or "
      "'none'.",
      [](Given given) {
        const auto& self = self_in<Metric>(given);
        const at::Tensor y_pred = read_array(self.arbiter(), given[1], {self.name(), "y_pred"});
        const at::Tensor y = read_array(self.arbiter(), given[2], {self.name(), "y"});
        const auto reduction = functional::detail::reduction_named(
            read_as<std::string>(given[3], {self.name(), "reduction"}));
        return to_python(
            without_gil([&] { return detail::perceptual_loss(self, y_pred, y, reduction); }));
      });
}

}  // namespace

py::object read_network(const detail::Definition& definition, py::handle given,
                        const GivenOptions& options, detail::Parts& parts) {
  const Settings& settings = options.settings;
  if (definition.part == detail::Definition::Part::kEmbedder) {
    py::object embedder = py::module_::import("devmetrics._embedders")
                              .attr("embedder_of")(given, to_python(settings).attr("get")("layer"),
                                                   to_python(options.placement.device));
    if (embedder.is_none()) return {};
    parts.embedder = embedder_of(embedder);
    return embedder;
  }
  if (definition.part == detail::Definition::Part::kBackbone) {
    py::object loader =
        networks().attr("loader_of")(given, to_python(settings).attr("get")("net", "alex"));
    parts.backbone = backbone_of(loader);
    return loader;
  }
  if (given.is_none()) return {};
  auto extractor = py::reinterpret_borrow<py::object>(given);
  if (py::isinstance<py::str>(given))
    extractor = networks().attr("extractor_named")(definition.name, given);
  if (PyCallable_Check(extractor.ptr()) == 0)
    throw_type_error({definition.name, "feature_extractor"}, "callable, 'inception' or 'dinov2'",
                     given);
  parts.feature_extractor = extractor_of(definition.name, extractor);
  return extractor;
}

void add_network_methods(py::module_& module) {
  for (const char* name : {"FID", "GenerativePrecisionRecall", "KID"})
    add_update_reference(module.attr(name));
  add_reference(module.attr("FID"));
  add_loss(module.attr("LPIPS"));
}

}  // namespace devmetrics::python
