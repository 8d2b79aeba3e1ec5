// From DLPack and the buffer protocol to ForeignMemory.
#include "common/foreign.h"

#include <ATen/DLConvertor.h>

#include <algorithm>
#include <bit>

#include "common/call.h"
#include "devmetrics/stream_handle.h"

namespace devmetrics::python {
namespace {

constexpr uint32_t kDLPackMajor = 1;

/// Strides in bytes, and perhaps the other byte order: more than a tensor can express.
struct RawArray {
  ForeignMemory memory;
  bool swapped = false;
};

// Producers' release functions touch Python objects, and run on whichever thread lets go last.
template <class T, class Release>
std::shared_ptr<const void> owner_under_gil(T* resource, Release release) {
  return {resource, [release](T* held) {
            if (Py_IsInitialized() == 0) return;
            const py::gil_scoped_acquire gil;
            release(held);
          }};
}

c10::Device device_of(int type, int index, Argument argument) {
  const auto accelerator = [&](c10::DeviceType kind) {
    return DeviceArbiter::resolve({kind, static_cast<c10::DeviceIndex>(index)});
  };
  if (type == kDLCPU || type == kDLCUDAHost) return c10::kCPU;
  if (type == kDLCUDA || type == kDLCUDAManaged || type == kDLROCM) return accelerator(c10::kCUDA);
  TORCH_CHECK_VALUE(type == kDLExtDev, argument.function, ": ", argument.name,
                    " is on DLPack device type ", type,
                    ", which cannot be borrowed from; convert it to a torch.Tensor first");
  return accelerator(c10::DeviceType::PrivateUse1);
}

/// DLPack's rule: the consumer names its stream, and the producer makes that stream wait.
py::object request_capsule(py::handle array, int type, c10::Device device) {
  const py::dict arguments;
  if (!device.is_cpu()) {
    const auto stream = reinterpret_cast<intptr_t>(detail::current_stream_handle(device));
    const bool is_legacy_default = stream == 0 && device.is_cuda() && type != kDLROCM;
    arguments["stream"] = is_legacy_default ? 1 : stream;
  }
  try {
    // Only version 1 can describe a read-only array.
    return array.attr("__dlpack__")(py::arg("max_version") = py::make_tuple(kDLPackMajor, 0),
                                    **arguments);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return array.attr("__dlpack__")(**arguments);
}

template <class Managed>
RawArray consume(const py::object& capsule, const char* name, const char* used, c10::Device device,
                 Argument argument) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (managed == nullptr) throw py::error_already_set();
  PyCapsule_SetName(capsule.ptr(), used);
  ForeignMemory memory{.device = device, .owner = owner_under_gil(managed, [](Managed* held) {
                                           if (held->deleter != nullptr) held->deleter(held);
                                         })};
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    // Of another major version, only the version and the deleter are known to lie where they do
    // here.
    if (managed->version.major != kDLPackMajor) {
      throw py::buffer_error(c10::str(argument.function, ": ", argument.name,
                                      " came as DLPack version ", managed->version.major, ".",
                                      managed->version.minor, ", but only version ", kDLPackMajor,
                                      " can be read; convert it to a torch.Tensor first"));
    }
  }
  const DLTensor& tensor = managed->dl_tensor;
  TORCH_CHECK_VALUE(
      device_of(tensor.device.device_type, tensor.device.device_id, argument) == device,
      argument.function, ": ", argument.name, " says that it is on ", device,
      ", but gave a DLPack capsule of another device; convert it to a torch.Tensor first");
  memory.data = static_cast<const char*>(tensor.data) + tensor.byte_offset;
  memory.dtype = at::toScalarType(tensor.dtype);
  memory.sizes.assign(tensor.shape, tensor.shape + tensor.ndim);
  memory.strides.resize(tensor.ndim);
  const auto item_size = static_cast<int64_t>(c10::elementSize(memory.dtype));
  int64_t row_major = 1;
  for (int dim = tensor.ndim - 1; dim >= 0; row_major *= tensor.shape[dim--]) {
    memory.strides[dim] = (tensor.strides != nullptr ? tensor.strides[dim] : row_major) * item_size;
  }
  return {std::move(memory)};
}

RawArray from_dlpack(py::handle array, Argument argument) {
  const auto [type, index] = array.attr("__dlpack_device__")().cast<std::pair<int, int>>();
  const c10::Device device = read_device(to_python(device_of(type, index, argument)), argument);
  const py::object capsule = request_capsule(array, type, device);
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") == 0) {
    return consume<DLManagedTensor>(capsule, "dltensor", "used_dltensor", device, argument);
  }
  return consume<DLManagedTensorVersioned>(capsule, "dltensor_versioned", "used_dltensor_versioned",
                                           device, argument);
}

/// From a format of Python's struct module, without its byte order.
std::optional<at::ScalarType> dtype_of(std::string_view format, int64_t item_size) {
  const auto kind = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != std::string_view::npos;
  };
  if (item_size > 8 || !std::has_single_bit(static_cast<uint64_t>(item_size))) return std::nullopt;
  const int width = std::countr_zero(static_cast<uint64_t>(item_size));
  if (kind("bhilqn")) return std::array{at::kChar, at::kShort, at::kInt, at::kLong}[width];
  if (kind("BHILQN")) return std::array{at::kByte, at::kUInt16, at::kUInt32, at::kUInt64}[width];
  if (kind("efd")) return std::array{at::kHalf, at::kHalf, at::kFloat, at::kDouble}[width];
  return kind("?") ? std::optional(at::kBool) : std::nullopt;
}

RawArray from_buffer(py::handle array, Argument argument) {
  auto* view = new py::buffer_info(py::reinterpret_borrow<py::buffer>(array).request());
  ForeignMemory memory{.data = view->ptr,
                       .sizes = {view->shape.begin(), view->shape.end()},
                       .strides = {view->strides.begin(), view->strides.end()},
                       .owner = owner_under_gil(view, std::default_delete<py::buffer_info>())};
  const std::string_view format = view->format;
  const size_t letter = std::min(format.find_first_not_of("@=<>!^"), format.size());
  const std::optional<at::ScalarType> dtype = dtype_of(format.substr(letter), view->itemsize);
  TORCH_CHECK_TYPE(dtype, argument.function, ": ", argument.name, " holds items of format '",
                   format, "', which torch has no dtype for; convert it to an array of numbers");
  memory.dtype = *dtype;
  const std::string_view other_order = std::endian::native == std::endian::little ? ">!" : "<";
  return {std::move(memory), format.find_first_of(other_order) == 0 && view->itemsize > 1};
}

[[noreturn]] void throw_masked(Argument argument) {
  throw py::type_error(c10::str(argument.function, ": ", argument.name,
                                " has masked values, which would be read as if they were data; "
                                "select the other values first, or fill these in"));
}

RawArray describe(py::handle array, Argument argument) {
  if (std::string_view(Py_TYPE(array.ptr())->tp_name) != "numpy.ndarray" &&
      py::hasattr(array, "recordmask") &&
      py::module_::import("numpy.ma").attr("is_masked")(array).cast<bool>())
    throw_masked(argument);
  const bool has_buffer = PyObject_CheckBuffer(array.ptr()) != 0;
  if (!has_dlpack(array)) {
    if (has_buffer) return from_buffer(array, argument);
    throw_type_error(argument, "a torch.Tensor, or an array with DLPack or the buffer protocol",
                     array);
  }
  try {
    return from_dlpack(array, argument);
  } catch (const py::error_already_set& error) {
    // NumPy refuses DLPack for what only the buffer protocol can describe.
    if (!has_buffer || !error.matches(PyExc_BufferError)) throw;
  }
  return from_buffer(array, argument);
}

bool is_aligned(const void* address, int64_t item_size) {
  return reinterpret_cast<intptr_t>(address) % std::min<int64_t>(item_size, 8) == 0;
}

/// Turns the strides into elements, if a tensor can read the items where they lie.
bool fit_to_items(RawArray& raw) {
  ForeignMemory& memory = raw.memory;
  const auto item_size = static_cast<int64_t>(c10::elementSize(memory.dtype));
  if (raw.swapped || !is_aligned(memory.data, item_size) ||
      std::ranges::any_of(memory.strides, [&](int64_t bytes) { return bytes % item_size != 0; })) {
    return false;
  }
  for (int64_t& stride : memory.strides) stride /= item_size;
  return true;
}

at::Tensor borrow_raw(const DeviceArbiter& arbiter, RawArray raw, const detail::Target& target) {
  ForeignMemory& memory = raw.memory;
  if (fit_to_items(raw))
    return arbiter.borrow(memory, target.device, target.dtype, target.contiguous);
  const at::ScalarType dtype = memory.dtype;
  const auto item_size = static_cast<int64_t>(c10::elementSize(dtype));
  // Gathered byte by byte, with each item's bytes as one more dimension.
  memory.dtype = at::kByte;
  memory.sizes.push_back(item_size);
  memory.strides.push_back(raw.swapped ? -1 : 1);
  if (raw.swapped) memory.data = static_cast<const char*>(memory.data) + item_size - 1;
  at::Tensor bytes = arbiter.borrow(memory, std::nullopt, std::nullopt, /*contiguous=*/true);
  if (!is_aligned(bytes.const_data_ptr(), item_size)) {
    bytes = detail::copy_to_align(arbiter, bytes);
  }
  return arbiter.to(bytes.view(dtype).squeeze(-1), target.device, target.dtype);
}

}  // namespace

bool has_dlpack(py::handle object) {
  // On its class, since an instance may claim to have every attribute.
  static PyObject* const name = PyUnicode_InternFromString("__dlpack__");
  if (_PyType_Lookup(Py_TYPE(object.ptr()), name) != nullptr) return true;
  // A proxy has it from what it stands for.
  const bool is_container = PyDict_Check(object.ptr()) || PyList_Check(object.ptr()) ||
                            PyTuple_Check(object.ptr()) || PyType_Check(object.ptr());
  return !is_container && PyCallable_Check(object.ptr()) == 0 && py::hasattr(object, name) &&
         PyCallable_Check(object.attr(name).ptr()) != 0;
}

bool holds_numbers(py::handle given) {
  if (is_tensor(given)) return true;
  const py::str kind = py::getattr(py::getattr(given, "dtype", py::none()), "kind", py::str("i"));
  return has_dlpack(given) && py::str("biufc").contains(kind);
}

at::Tensor read_array(const DeviceArbiter& arbiter, py::handle object, Argument argument) {
  if (!is_tensor(object)) return borrow(arbiter, object, argument, {});
  const std::string_view kind = Py_TYPE(object.ptr())->tp_name;
  if (kind == "MaskedTensor") throw_masked(argument);
  TORCH_CHECK_TYPE(kind != "DTensor", argument.function, ": ", argument.name,
                   " is a DTensor, which only update() accepts; pass its full_tensor()");
  return unpack_tensor(object);
}

bool has_wrapper_tensor(py::handle arguments, bool looks_inside) {
  const auto is_wrapper = [](PyObject* each) {
    return is_tensor(each) && unpack_tensor(each).unsafeGetTensorImpl()->is_python_dispatch();
  };
  PyObject* const all = arguments.ptr();
  PyObject* value = nullptr;
  for (Py_ssize_t next = 0; PyDict_Check(all) && PyDict_Next(all, &next, nullptr, &value) != 0;) {
    if (is_wrapper(value)) return true;
  }
  if (!PyTuple_Check(all) && !PyList_Check(all)) return false;
  const std::span items(PySequence_Fast_ITEMS(all), PySequence_Fast_GET_SIZE(all));
  return std::ranges::any_of(items, is_wrapper) ||
         (looks_inside && items.size() == 1 && has_wrapper_tensor(items.front(), false));
}

bool borrow_will_copy(py::handle array, Argument argument, const detail::Target& target) {
  RawArray raw = describe(array, argument);
  if (!fit_to_items(raw) || !raw.memory.reversed_dimensions().empty()) return true;
  return without_gil([&] { return target.copies(DeviceArbiter().borrow(raw.memory)); });
}

c10::Device device_of_array(py::handle array, Argument argument) {
  const auto [type, index] = array.attr("__dlpack_device__")().cast<std::pair<int, int>>();
  return device_of(type, index, argument);
}

at::Tensor borrow(const DeviceArbiter& arbiter, py::handle array, Argument argument,
                  const detail::Target& target) {
  RawArray raw = describe(array, argument);
  return without_gil([&] { return borrow_raw(arbiter, std::move(raw), target); });
}

}  // namespace devmetrics::python
