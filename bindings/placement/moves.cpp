// DeviceArbiter's to, will_copy, borrow and prefetch.
#include <c10/core/InferenceMode.h>

#include "common/call.h"
#include "common/foreign.h"
#include "devmetrics/prefetch.h"
#include "placement/arbiter.h"
#include "placement/nest.h"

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
  Nest nest(root, &target);
  // A module's tensors have to stay fit for training.
  std::optional<c10::InferenceMode> trainable;
  if (nest.has_module()) trainable.emplace(false);
  if (nest.tensors().empty()) {
    detail::move(arbiter, {}, target, nest.passed_over());
  } else {
    without_gil([&] { detail::move(arbiter, nest.tensors(), target, nest.passed_over()); });
  }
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

py::bool_ will_copy(const DeviceArbiter& /*self*/, py::handle x, py::handle device,
                    py::handle dtype, py::handle contiguous) {
  const bool is_single = is_tensor(x) || has_dlpack(x);
  const detail::Target target = read_target("will_copy", !is_single, device, dtype, contiguous);
  if (is_single && !is_tensor(x)) return borrow_will_copy(x, {"will_copy", "x"}, target);
  return !Nest(x, &target).tensors().empty();
}

py::tuple start_upload(detail::Uploader& self, py::handle batch) {
  Nest nest(batch, nullptr);
  const bool may_take_early = without_gil([&] { return self.start(nest.tensors()); });
  return py::make_tuple(nest.rebuilt(), may_take_early);
}

py::object prefetch(const DeviceArbiter& self, py::handle batches, py::handle device) {
  if (!py::isinstance<py::iterable>(batches)) {
    throw_type_error({"prefetch", "batches"}, "iterable", batches);
  }
  auto uploader =
      std::make_unique<detail::Uploader>(self, read_device(device, {"prefetch", "device"}));
  return py::module_::import("devmetrics._prefetch").attr("prefetch")(std::move(uploader), batches);
}

}  // namespace

void bind_moves(py::module_& module, py::handle arbiter) {
  py::class_<detail::Uploader>(module, "Uploader")
      .def("start", start_upload)
      .def("deliver", [](detail::Uploader& self) { without_gil([&] { self.deliver(); }); });

  const auto define = [&](const std::string& name, auto function, const char* doc) {
    def(arbiter, name + "(self, x, device=None, dtype=None, contiguous=False)", doc,
        [=](Given given) {
          return function(arbiter_in(given), given[1], given[2], given[3], given[4]);
        });
  };
  define("to", to,
         R"(A tensor, a nest or a module on `device`, each tensor copied once or not at all.

None keeps the device or dtype. In a nest or a module, `dtype` casts only floats. A module is changed
in place, or not at all if the move fails; a nest is rebuilt where it changes.)");
  define("will_copy", will_copy, "Whether `to` would copy anything, given the same arguments.");
  define("borrow", borrow_any,
         R"(A tensor over an array's own memory, by DLPack or the buffer protocol.

It copies only for device, dtype or layout. Do not write to one borrowed from a read-only array.)");
  def(arbiter, "prefetch(self, batches, device)",
      "Yields each batch on `device`, while the next one uploads on a side stream.",
      [](Given given) { return prefetch(arbiter_in(given), given[1], given[2]); });
}

}  // namespace devmetrics::python
