#pragma once

#include <c10/util/SmallVector.h>
#include <pybind11/pybind11.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

// Arguments are matched here and not by pybind11, whose only error is a list of signatures.
namespace devmetrics::python {

namespace py = pybind11;

/// One for each parameter, in their order.
using Given = std::span<const py::object>;

class Signature {
 public:
  using Matched = c10::SmallVector<py::object, 8>;

  /// As Python writes it, such as "to(self, x, *more, dtype=None, **options)". A default has no
  /// comma in it.
  explicit Signature(const std::string& text);

  const std::string& name() const { return name_; }

  /// The values of `keywords`, which may be null, follow the positional arguments.
  Matched match(PyObject* const* arguments, size_t positional, PyObject* keywords) const;
  Matched match(const py::tuple& positional, const py::dict& keywords) const;

 private:
  struct Parameter {
    py::str name;
    py::object fallback;  ///< Null if it is required.
  };

  std::vector<std::string> names() const;

  std::string name_;
  std::vector<Parameter> parameters_;
  size_t positional_ = 0;
  bool has_rest_ = false;      // a tuple, in the place after the positional parameters
  bool has_keywords_ = false;  // a dict, in the last place
};

using Body = std::function<py::object(Given)>;

/// Adds a function to a module or a class. If its first parameter is `self`, it is a method.
void def(py::handle scope, const std::string& signature, const std::string& doc, Body body);
void def_property(py::handle type, const std::string& name, const std::string& doc, Body body);

/// For a name that is none of the `known` ones. `kind` is "option" or "argument".
[[noreturn]] void throw_unknown_name(std::string_view function, const char* kind, py::handle name,
                                     const std::vector<std::string>& known);

}  // namespace devmetrics::python
