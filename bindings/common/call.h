#pragma once

#include <c10/util/Exception.h>
#include <pybind11/pybind11.h>

#include <string>
#include <vector>

namespace devmetrics::python {

namespace py = pybind11;

/// Holds the warnings that C++ gives on this thread until the GIL is back.
class HeldWarnings : public c10::WarningHandler {
 public:
  void process(const c10::Warning& warning) override { messages_.push_back(warning.msg()); }

  void give() const {
    for (const std::string& message : messages_) {
      if (PyErr_WarnEx(PyExc_UserWarning, message.c_str(), level_of_user()) != 0)
        throw py::error_already_set();
    }
  }

 private:
  /// The first frame outside the package.
  static Py_ssize_t level_of_user() {
    return py::module_::import("devmetrics._warnings").attr("level_of_user")().cast<Py_ssize_t>();
  }

  std::vector<std::string> messages_;
};

/// Runs `work` without the GIL, and turns its warnings into Python's. Anything that takes one of
/// the library's locks must come through here: the lock's holder may need the GIL.
template <class Work>
auto without_gil(Work work) {
  HeldWarnings warnings;
  const auto run = [&] {
    const c10::WarningUtils::WarningHandlerGuard hold(&warnings);
    const py::gil_scoped_release release;
    return work();
  };
  if constexpr (std::is_void_v<decltype(work())>) {
    run();
    warnings.give();
  } else {
    auto result = run();
    warnings.give();
    return result;
  }
}

}  // namespace devmetrics::python
