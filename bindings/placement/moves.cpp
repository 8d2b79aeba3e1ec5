// DeviceArbiter's to, will_copy, borrow and prefetch.
#include "common/call.h"
#include "common/foreign.h"
#include "devmetrics/prefetch.h"
#include "placement/arbiter.h"
#include "placement/nest.h"
#include "placement/survey.h"

namespace devmetrics::python {
namespace {

detail::Target read_target(std::string_view function, bool is_nest, py::handle device,
                           py::handle dtype, py::handle contiguous) {
  detail::Target asked;
  if (!device.is_none()) asked.device = read_device(device, {function, "device"});
  read(dtype, {function, "dtype"}, asked.dtype);
  read(contiguous, {function, "contiguous"}, asked.contiguous);
  return detail::make_target(asked.device, asked.dtype, asked.contiguous, is_nest);
}

py::object move_nest(const DeviceArbiter& arbiter, py::handle root, const detail::Target& target) {
  if (Survey survey(target); survey.is_settled(root)) {
    detail::move(arbiter, {}, target, survey.tensors());
    return py::reinterpret_borrow<py::object>(root);
  }
  Nest nest(arbiter, root, Nest::Purpose::kTo, target);
  without_gil([&] { detail::move(arbiter, nest.tensors(), target, nest.passed_over()); });
  return nest.rebuilt();
}

py::object borrow_any(const DeviceArbiter& self, py::handle x, py::handle device, py::handle dtype,
                      py::handle contiguous) {
  const detail::Target target = read_target("borrow", false, device, dtype, contiguous);
  if (is_tensor(x)) return move_nest(self, x, target);
  return to_python(borrow(self, x, {"borrow", "x"}, target));
}

py::object to(const DeviceArbiter& self, py::handle x, py::handle device, py::handle dtype,
              py::handle contiguous) {
  if (!is_tensor(x) && has_dlpack(x)) return borrow_any(self, x, device, dtype, contiguous);
  return move_nest(self, x, read_target("to", !is_tensor(x), device, dtype, contiguous));
}

py::bool_ will_copy(const DeviceArbiter& self, py::handle x, py::handle device, py::handle dtype,
                    py::handle contiguous) {
  const bool is_single = is_tensor(x) || has_dlpack(x);
  const detail::Target target = read_target("will_copy", !is_single, device, dtype, contiguous);
  if (is_single && !is_tensor(x)) return borrow_will_copy(x, {"will_copy", "x"}, target);
  return !Survey(target).is_settled(x) && Nest(self, x, Nest::Purpose::kWillCopy, target).changes();
}

struct NestUploader {
  NestUploader(py::object arbiter, c10::Device device)
      : arbiter(std::move(arbiter)), uploader(owner(), device) {}

  /// The batch, and whether the next one may be taken before this one is used.
  py::tuple start(py::handle batch) {
    const detail::Target target{.device = uploader.device()};
    if (uploader.device().is_cpu()) return py::make_tuple(move_nest(owner(), batch, target), false);
    Nest nest(owner(), batch, Nest::Purpose::kPrefetch, target);
    const bool is_all_new = without_gil([&] { return uploader.start(nest.tensors()); });
    return py::make_tuple(nest.rebuilt(), is_all_new && !nest.shares_objects());
  }

  const DeviceArbiter& owner() const { return arbiter.cast<const DeviceArbiter&>(); }

  py::object arbiter;
  detail::Uploader uploader;
};

py::object prefetch(const py::object& self, py::handle batches, py::handle device) {
  if (!py::isinstance<py::iterable>(batches)) {
    throw_type_error({"prefetch", "batches"}, "iterable", batches);
  }
  const c10::Device resolved = DeviceArbiter::resolve(read_device(device, {"prefetch", "device"}));
  const py::cpp_function new_uploader(
      [=] { return std::make_unique<NestUploader>(self, resolved); });
  return py::module_::import("devmetrics._placement.prefetch")
      .attr("Prefetched")(new_uploader, batches);
}

}  // namespace

void bind_moves(py::module_& module, py::handle arbiter) {
  py::class_<NestUploader>(module, "Uploader")
      .def("start", &NestUploader::start)
      .def("deliver", [](NestUploader& self) { without_gil([&] { self.uploader.deliver(); }); });
  def(module, "_slots_of(module, device, dtype, contiguous)", "", [](Given given) {
    const detail::Target target = read_target("to", true, given[1], given[2], given[3]);
    return Survey(target).slots_of(given[0]);
  });

  const auto define = [&](const std::string& name, auto function, const char* doc) {
    def(arbiter, name + "(self, x, device=None, dtype=None, contiguous=False)", doc,
        [=](Given given) {
          return function(arbiter_in(given), given[1], given[2], given[3], given[4]);
        });
  };
  define("to", to,
         R"(Moves a tensor, nested containers of tensors, a module or an optimizer to `device`.

Each tensor is copied at most once. None keeps the device or dtype. In a container or a module, `dtype`
applies only to floating-point tensors. Modules, optimizers and metrics change in place. Containers do
not, so use the result. If a tensor cannot be moved, a warning gives its path.)");
  define("will_copy", will_copy, "Whether `to` would copy anything, given the same arguments.");
  define("borrow", borrow_any,
         R"(A tensor over an array's own memory, by DLPack or the buffer protocol.

It copies only for device, dtype or layout. Do not write to one borrowed from a read-only array.)");
  def(arbiter, "prefetch(self, batches, device)",
      "A loader of the same batches on `device`. The next one uploads on a side stream.",
      [](Given given) {
        arbiter_in(given);
        return prefetch(given[0], given[1], given[2]);
      });
}

}  // namespace devmetrics::python
