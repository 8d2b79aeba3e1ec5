#include "common/signature.h"

#include <c10/util/Exception.h>

#include <algorithm>

namespace devmetrics::python {
namespace {

struct Function {
  Signature signature;
  std::string doc;
  Body body;
  PyMethodDef entry{};
};

PyObject* call(PyObject* capsule, PyObject* const* arguments, Py_ssize_t count,
               PyObject* keywords) {
  try {
    const auto& function = *static_cast<const Function*>(PyCapsule_GetPointer(capsule, nullptr));
    const Signature::Matched given = function.signature.match(arguments, count, keywords);
    return function.body({given.data(), given.size()}).release().ptr();
  } catch (py::error_already_set& error) {
    error.restore();
#ifdef __GLIBCXX__
  } catch (abi::__forced_unwind&) {  // Python is ending this thread
    throw;
#endif
  } catch (...) {
    py::detail::try_translate_exceptions();
  }
  return nullptr;
}

py::object make_function(const std::string& signature, const std::string& doc, Body body) {
  // It lasts as long as the process. The marker makes Python show the first line as its signature.
  auto* function =
      new Function{Signature(signature), signature + "\n--\n\n" + doc, std::move(body)};
  function->entry = {function->signature.name().c_str(),
                     reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                     METH_FASTCALL | METH_KEYWORDS, function->doc.c_str()};
  return py::reinterpret_steal<py::object>(PyCFunction_NewEx(
      &function->entry, py::capsule(function).ptr(), py::str("devmetrics._native").ptr()));
}

}  // namespace

Signature::Signature(const std::string& text) : name_(text.substr(0, text.find('('))) {
  const py::object evaluate = py::module_::import("ast").attr("literal_eval");
  const py::str list(text.substr(name_.size() + 1, text.size() - name_.size() - 2));
  bool is_keyword_only = false;
  for (const py::handle each : list.attr("split")(", ")) {
    const auto parameter = each.cast<std::string>();
    if (parameter.empty()) continue;
    if (parameter.starts_with("**")) {
      has_keywords_ = true;
    } else if (parameter.starts_with('*')) {
      is_keyword_only = true;
      has_rest_ = parameter.size() > 1;
      if (has_rest_) parameters_.push_back({py::str(parameter), py::tuple()});
    } else {
      const size_t equals = parameter.find('=');
      parameters_.push_back(
          {py::reinterpret_steal<py::str>(
               PyUnicode_InternFromString(parameter.substr(0, equals).c_str())),
           equals == std::string::npos ? py::object() : evaluate(parameter.substr(equals + 1))});
      if (!is_keyword_only) ++positional_;
    }
  }
}

std::vector<std::string> Signature::names() const {
  std::vector<std::string> all;
  for (const Parameter& parameter : parameters_) {
    if (std::string name = parameter.name; name != "self") all.push_back(std::move(name));
  }
  return all;
}

Signature::Matched Signature::match(PyObject* const* arguments, size_t positional,
                                    PyObject* keywords) const {
  const auto argument = [&](size_t i) { return py::reinterpret_borrow<py::object>(arguments[i]); };
  Matched matched(parameters_.size());
  for (size_t i = 0; i < std::min(positional, positional_); ++i) matched[i] = argument(i);
  if (positional > positional_) {
    std::vector<std::string> by_position = names();
    by_position.resize(by_position.size() - (parameters_.size() - positional_));
    TORCH_CHECK_TYPE(has_rest_, name_, ": there are too many arguments; it takes (",
                     c10::Join(", ", by_position), ") by position",
                     positional_ < parameters_.size() ? ", and the others by keyword" : "");
    const py::tuple rest(positional - positional_);
    for (size_t i = positional_; i < positional; ++i) rest[i - positional_] = argument(i);
    matched[positional_] = rest;
  }
  if (has_keywords_) matched.emplace_back(py::dict());
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
    const py::handle name = PyTuple_GET_ITEM(keywords, i);
    const auto found = std::ranges::find_if(parameters_, [&](const Parameter& each) {
      return each.name.is(name) || PyUnicode_Compare(each.name.ptr(), name.ptr()) == 0;
    });
    if (found == parameters_.end()) {
      if (!has_keywords_) throw_unknown_name(name_, "argument", name, names());
      matched.back()[name] = argument(positional + i);
      continue;
    }
    py::object& place = matched[found - parameters_.begin()];
    TORCH_CHECK_TYPE(!place, name_, ": ", std::string(found->name),
                     " was given twice, by position and by keyword");
    place = argument(positional + i);
  }
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (!matched[i]) matched[i] = parameters_[i].fallback;
    TORCH_CHECK_TYPE(matched[i], name_, ": ", std::string(parameters_[i].name),
                     " is missing; the arguments are ", c10::Join(", ", names()));
  }
  return matched;
}

Signature::Matched Signature::match(const py::tuple& positional, const py::dict& keywords) const {
  if (keywords.empty())
    return match(PySequence_Fast_ITEMS(positional.ptr()), positional.size(), nullptr);
  std::vector<PyObject*> arguments;
  for (const py::handle each : positional) arguments.push_back(each.ptr());
  for (const auto& [name, value] : keywords) arguments.push_back(value.ptr());
  return match(arguments.data(), positional.size(), py::tuple(keywords).ptr());
}

void def(py::handle scope, const std::string& signature, const std::string& doc, Body body) {
  py::object function = make_function(signature, doc, std::move(body));
  const py::object name = function.attr("__name__");
  if (signature.find("(self") != std::string::npos)
    function = py::reinterpret_steal<py::object>(PyInstanceMethod_New(function.ptr()));
  py::setattr(scope, name, function);
}

void def_property(py::handle type, const std::string& name, const std::string& doc, Body body) {
  const py::handle property = reinterpret_cast<PyObject*>(&PyProperty_Type);
  py::setattr(type, name.c_str(), property(make_function(name + "(self)", doc, std::move(body))));
}

void throw_unknown_name(std::string_view function, const char* kind, py::handle name,
                        const std::vector<std::string>& known) {
  py::list candidates;
  for (const std::string& each : known) candidates.append(each);
  const py::list nearest =
      py::module_::import("difflib").attr("get_close_matches")(name, candidates, 1);
  throw py::type_error(c10::str(
      function, ": there is no ", kind, " '", std::string(py::str(name)), "'; ",
      known.empty() ? "it takes none" : c10::str("the ", kind, "s are ", c10::Join(", ", known)),
      nearest.empty() ? "" : ". Did you mean '" + nearest[0].cast<std::string>() + "'?"));
}

}  // namespace devmetrics::python
