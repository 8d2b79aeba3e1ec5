#include "metrics/options.h"

#include <algorithm>

#include "common/signature.h"
#include "metrics/labels.h"

namespace devmetrics::python {
namespace {

/// A set as a sorted list, and anything else as it is.
py::object in_order(py::handle given) {
  if (!py::isinstance<py::anyset>(given)) return py::reinterpret_borrow<py::object>(given);
  return py::module_::import("builtins").attr("sorted")(given);
}

using detail::Option;

template <class T>
Setting read_for_each(py::handle object, Argument argument) {
  if (object.is_none()) return {};
  return is_sequence(object) ? Setting(read_as<std::vector<T>>(object, argument))
                             : Setting(read_as<T>(object, argument));
}

/// As in ignite: True is "macro", False is "per_class", and None is "none".
std::string read_averaged(py::handle object, Argument argument) {
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (!object.is_none() && !py::isinstance<py::bool_>(object))
    throw_type_error(argument, "a string, a bool or None", object);
  return object.is_none() ? "none" : object.cast<bool>() ? "macro" : "per_class";
}

std::string read_names(py::handle object, Argument argument) {
  if (!is_sequence(object)) return read_as<std::string>(object, argument);
  std::vector<std::string> names;
  for (const py::handle name : object) names.emplace_back(py::str(name));
  return c10::Join(",", names);
}

Setting read_string_or_number(py::handle object, Argument argument) {
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (PyNumber_Check(object.ptr()) == 0) throw_type_error(argument, "a string or a number", object);
  return read_as<double>(object, argument);
}

Setting read_option(py::handle object, Argument argument, const Option& option,
                    std::vector<GroupLabel>& groups) {
  if (option.is_optional && object.is_none()) return {};
  switch (option.type) {
      // clang-format off
    case Option::Type::kBool: return read_as<bool>(object, argument);
    case Option::Type::kInteger: return read_as<int64_t>(object, argument);
    case Option::Type::kNumber: return read_as<double>(object, argument);
    case Option::Type::kString: return read_as<std::string>(object, argument);
    case Option::Type::kAveraged: return read_averaged(object, argument);
    case Option::Type::kNames: return read_names(object, argument);
    case Option::Type::kIntegers: return read_as<std::vector<int64_t>>(in_order(object), argument);
    case Option::Type::kNumbers: return read_as<std::vector<double>>(object, argument);
    case Option::Type::kIntegerForEach: return read_for_each<int64_t>(object, argument);
    case Option::Type::kNumberForEach: return read_for_each<double>(object, argument);
    case Option::Type::kStringOrNumber: return read_string_or_number(object, argument);
    case Option::Type::kGroups: return read_declared_groups(object, argument, groups);
      // clang-format on
  }
  return {};
}

}  // namespace

std::optional<DeviceArbiter> read_arbiter(std::string_view function, py::handle object) {
  if (object.is_none()) return std::nullopt;
  return instance_of<DeviceArbiter>(object, {function, "arbiter"}, "a DeviceArbiter");
}

std::vector<std::string> option_names(const detail::Definition& definition) {
  using Part = detail::Definition::Part;
  std::vector<std::string> names;
  if (definition.part == Part::kBaseMetric) names.emplace_back("base_metric");
  for (const Option& option : definition.options.all) names.emplace_back(option.name);
  if (const char* keyword = network_keyword(definition)) names.emplace_back(keyword);
  names.insert(names.end(), {"device", "arbiter"});
  return names;
}

const char* network_keyword(const detail::Definition& definition) {
  using Part = detail::Definition::Part;
  if (definition.part == Part::kBackbone) return "backbone";
  if (definition.part == Part::kEmbedder) return "model";
  return definition.part == Part::kFeatureExtractor ? "feature_extractor" : nullptr;
}

GivenOptions read_options(std::string_view function, const detail::Definition& definition,
                          const py::dict& keywords) {
  GivenOptions given;
  for (const auto& [key, value] : keywords) {
    const auto name = key.cast<std::string>();
    const auto option = std::ranges::find(definition.options.all, name, &Option::name);
    if (option != definition.options.all.end()) {
      given.settings.emplace_back(name,
                                  read_option(value, {function, name}, *option, given.groups));
    } else if (name == "device") {
      given.placement.device = read_device(value, {function, name});
    } else if (name == "arbiter") {
      given.placement.arbiter = read_arbiter(function, value);
    } else {
      throw_unknown_name(function, "option", key, option_names(definition));
    }
  }
  return given;
}

}  // namespace devmetrics::python
