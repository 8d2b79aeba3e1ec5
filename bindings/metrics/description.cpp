#include <array>

#include "common/convert.h"
#include "devmetrics/definition.h"
#include "metrics/classes.h"

namespace devmetrics::python {
namespace {

// In the order of the enums.
constexpr std::array kOptionTypes{
    "bool",     "integer", "number",           "string",          "averaged",         "names",
    "integers", "numbers", "integer for each", "number for each", "string or number", "groups"};
constexpr std::array kValues{"number",         "tensor",         "named",   "report",
                             "for each group", "of base metric", "estimate"};
constexpr std::array kBetter{"", "higher", "lower"};
constexpr std::array kParts{"", "feature_extractor", "base_metric", "backbone", "model"};
constexpr std::array kForms{"samples", "by label", "figures", "text", "per byte"};

template <class Items, class Describe>
py::list list_of(const Items& items, Describe describe) {
  py::list list;
  for (const auto& item : items) list.append(describe(item));
  return list;
}

py::str as_text(const char* text) { return text == nullptr ? "" : text; }

py::dict describe_option(const detail::Option& option) {
  py::dict dict;
  dict["name"] = as_text(option.name);
  dict["type"] = as_text(kOptionTypes.at(static_cast<size_t>(option.type)));
  dict["is_optional"] = py::bool_(option.is_optional);
  dict["default"] = to_python(option.fallback);
  dict["doc"] = as_text(option.doc);
  dict["choices"] = list_of(option.choices, as_text);
  return dict;
}

py::dict describe_listing(const detail::Listing& listing) {
  py::dict dict;
  dict["name"] = as_text(listing.name);
  dict["doc"] = as_text(listing.doc);
  dict["form"] = as_text(kForms.at(static_cast<size_t>(listing.form)));
  dict["figures"] = list_of(listing.figures, as_text);
  return dict;
}

py::dict describe_definition(const detail::Definition& definition) {
  py::dict dict;
  dict["name"] = as_text(definition.name);
  dict["doc"] = as_text(definition.doc);
  dict["was_plain"] = py::bool_(definition.options.was_plain);
  dict["struct"] = as_text(definition.options.type);
  dict["options"] = list_of(definition.options.all, describe_option);
  dict["listings"] = list_of(definition.listings, describe_listing);
  dict["positional"] = as_text(definition.positional);
  dict["part"] = as_text(kParts.at(static_cast<size_t>(definition.part)));
  dict["value"] = as_text(kValues.at(static_cast<size_t>(definition.value)));
  dict["better"] = as_text(kBetter.at(static_cast<size_t>(definition.better)));
  dict["scores_samples"] = py::bool_(definition.scores_samples);
  dict["has_own_class"] = py::bool_(definition.has_own_class);
  return dict;
}

}  // namespace

py::list describe_families() {
  return list_of(detail::families(), [](const detail::Family& family) {
    py::dict dict;
    dict["name"] = as_text(family.name);
    dict["includes"] = list_of(family.includes, as_text);
    dict["definitions"] = list_of(family.definitions, describe_definition);
    return dict;
  });
}

}  // namespace devmetrics::python
