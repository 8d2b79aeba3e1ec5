#include <c10/util/Exception.h>
#include <pybind11/stl.h>

#include <chrono>
#include <filesystem>

#include "common/signature.h"
#include "devmetrics/build_info.h"
#include "devmetrics/errors.h"
#include "devmetrics/interrupt.h"
#include "parts.h"

namespace py = pybind11;

namespace {

// torch's own translator belongs to another copy of pybind11, and never sees these.
void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const c10::ValueError& error) {
    py::set_error(PyExc_ValueError, error.what_without_backtrace());
  } catch (const c10::TypeError& error) {
    py::set_error(PyExc_TypeError, error.what_without_backtrace());
  } catch (const c10::IndexError& error) {
    py::set_error(PyExc_IndexError, error.what_without_backtrace());
  } catch (const c10::NotImplementedError& error) {
    py::set_error(PyExc_NotImplementedError, error.what_without_backtrace());
  } catch (const c10::OutOfMemoryError& error) {
    py::set_error(py::module_::import("torch").attr("OutOfMemoryError"),
                  error.what_without_backtrace());
  } catch (const c10::DistError& error) {
    py::set_error(py::module_::import("torch.distributed").attr("DistError"),
                  error.what_without_backtrace());
  } catch (const std::filesystem::filesystem_error& error) {
    py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message(),
                                                error.path1().string()));
  } catch (const c10::Error& error) {
    py::set_error(PyExc_RuntimeError, error.what_without_backtrace());
  }
}

unsigned long main_thread = 0;  // the one that gets signals

void check_signals() {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point next;  // taking the GIL can be slow
  if (PyThread_get_thread_ident() != main_thread || Clock::now() < next) return;
  const py::gil_scoped_acquire gil;
  next = Clock::now() + std::chrono::milliseconds(50);
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

py::dict build_info() {
  const devmetrics::BuildInfo info = devmetrics::build_info();
  return py::dict(py::arg("version") = info.version, py::arg("torch_version") = info.torch_version,
                  py::arg("simd") = info.simd,
                  py::arg("cuda_architectures") = info.cuda_architectures,
                  py::arg("has_eigen") = info.has_eigen);
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(translate);
  py::register_local_exception<devmetrics::NotComputableError>(module, "NotComputableError",
                                                               PyExc_RuntimeError)
      .doc() = "The data seen so far gives the metric no value.";
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  devmetrics::set_interrupt_check(check_signals);
  devmetrics::python::def(module, "build_info()",
                          "What this build was made for, and what it runs on.",
                          [](devmetrics::python::Given /*none*/) { return build_info(); });
  devmetrics::python::bind_policy(module);
  devmetrics::python::bind_placement(module);
  devmetrics::python::bind_watch(module);
  devmetrics::python::bind_metrics(module);
  devmetrics::python::bind_group(module);
  devmetrics::python::bind_scripting(module);
  devmetrics::python::bind_functional(module);
  devmetrics::python::bind_drop_in(module);
}
