// DeviceArbiter's place, for tensors, nests, functions and modules.
#include <cstring>

#include "common/call.h"
#include "common/foreign.h"
#include "placement/arbiter.h"
#include "placement/nest.h"
#include "placement/survey.h"

namespace devmetrics::python {
namespace {

bool is_placeable(py::handle object) {
  return is_tensor(object) || py::isinstance<Kernel>(object) || has_dlpack(object);
}

/// The arguments of one call, of which one may be the kernel. The others are its inputs.
class Arguments {
 public:
  Arguments(const DeviceArbiter& arbiter, const py::tuple& positional, const py::dict& keywords)
      : arbiter_(arbiter), keywords_(keywords) {
    for (const py::handle each : positional) add(each);
    for (const auto& [name, each] : keywords) add(each);
  }

  bool has_tensors(size_t index) { return !nests_[index].tensors().empty(); }

  /// The first argument with a tensor; but a Kernel comes before a nest.
  size_t find_kernel() {
    size_t first = 0;
    while (first < nests_.size() && !has_tensors(first)) ++first;
    TORCH_CHECK_TYPE(first < nests_.size(),
                     "place: the wrapped function got no kernel; pass a tensor or a Kernel first");
    for (size_t i = first; !is_tensor(objects_[first]) && i < objects_.size(); ++i) {
      if (py::isinstance<Kernel>(objects_[i])) return i;
    }
    return first;
  }

  /// That of its first tensor on an accelerator, or else the host.
  c10::Device home_of(size_t index) {
    for (const at::Tensor& tensor : nests_[index].tensors()) {
      if (tensor.defined() && !tensor.is_cpu()) return tensor.device();
    }
    const auto& kernels = nests_[index].kernels();
    return kernels.empty() ? at::kCPU : kernels.front().second.cast<const Kernel&>().device();
  }

  /// Returns where the work runs.
  c10::Device place(c10::Device home, std::optional<size_t> kernel) {
    std::vector<at::Tensor> inputs;
    std::vector<std::pair<at::Tensor*, Kernel>> kept;
    for (size_t i = 0; i < nests_.size(); ++i) {
      const std::span<at::Tensor> own = nests_[i].tensors();
      if (i != kernel) inputs.insert(inputs.end(), own.begin(), own.end());
      for (const auto& [index, each] : nests_[i].kernels())
        kept.emplace_back(&own[index], each.cast<const Kernel&>());
    }
    return without_gil([&] {
      const c10::Device device = arbiter_.place_inputs(home, inputs);
      auto next = inputs.begin();
      for (size_t i = 0; i < nests_.size(); ++i) {
        if (i == kernel) {
          detail::move(arbiter_, nests_[i].tensors(), {.device = device});
        } else {
          for (at::Tensor& tensor : nests_[i].tensors()) tensor = std::move(*next++);
        }
      }
      for (const auto& [slot, each] : kept) *slot = arbiter_.replica(each, device);
      return device;
    });
  }

  py::tuple positional() {
    const py::tuple all(nests_.size() - keywords_.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = nests_[i].rebuilt();
    return all;
  }

  py::dict keywords() {
    const py::dict all;
    size_t next = nests_.size() - keywords_.size();
    for (const auto& [name, each] : keywords_) all[name] = nests_[next++].rebuilt();
    return all;
  }

 private:
  void add(py::handle object) {
    const bool is_array = !is_tensor(object) && !is_plain_value(object.ptr()) && has_dlpack(object);
    objects_.push_back(is_array ? to_python(read_array(arbiter_, object, {"place", "each input"}))
                                : py::reinterpret_borrow<py::object>(object));
    nests_.emplace_back(arbiter_, objects_.back(), Nest::Purpose::kPlace);
  }

  const DeviceArbiter& arbiter_;
  py::dict keywords_;
  std::vector<py::object> objects_;
  std::deque<Nest> nests_;
};

py::object call_placed(const DeviceArbiter& arbiter, const py::object& function,
                       const py::tuple& positional, const py::dict& keywords) {
  Arguments arguments(arbiter, positional, keywords);
  const size_t kernel = arguments.find_kernel();
  const c10::DeviceGuard current(arguments.place(arguments.home_of(kernel), kernel));
  return function(*arguments.positional(), **arguments.keywords());
}

py::object call_at_home(const DeviceArbiter& arbiter, py::handle home, const py::object& function,
                        const py::tuple& positional, const py::dict& keywords) {
  Arguments arguments(arbiter, positional, keywords);
  const c10::Device device = arguments.place(read_device(home, {"place", "module"}), std::nullopt);
  const c10::DeviceGuard current(device);
  return function(to_python(device), *arguments.positional(), **arguments.keywords());
}

py::object place(const DeviceArbiter& self, const py::object& kernel, const py::tuple& inputs) {
  if (inputs.empty() && !is_placeable(kernel) && PyCallable_Check(kernel.ptr()) != 0)
    return py::module_::import("devmetrics._placement.placed").attr("wrap")(self, kernel);
  py::tuple all = py::make_tuple(kernel) + inputs;
  py::list given(all);
  for (size_t i = 0; i < given.size(); ++i) {
    const py::object each = given[i];
    // An object with only a buffer is an array here, and anything else gets this call's error.
    const bool is_nest = !is_plain_value(each.ptr()) && PyObject_CheckBuffer(each.ptr()) == 0 &&
                         (is_placeable(each) || Nest(self, each, Nest::Purpose::kPlace).changes());
    if (!is_nest)
      given[i] = to_python(read_array(self, each, {"place", i == 0 ? "kernel" : "each input"}));
  }
  Arguments arguments(self, py::tuple(given), py::dict());
  arguments.place(arguments.home_of(0), 0);
  return arguments.positional();
}

/// Of two dense tensors on the host.
bool has_same_bits(py::handle first, py::handle second) {
  const at::Tensor& a = unpack_tensor(first);
  const at::Tensor& b = unpack_tensor(second);
  if (a.sizes() != b.sizes() || a.scalar_type() != b.scalar_type()) return false;
  return a.numel() == 0 || without_gil([&] {
           const auto flat = [&](const at::Tensor& each) {
             const at::Tensor plain = each.resolve_conj().resolve_neg();
             const bool is_laid_alike =
                 a.strides() == b.strides() && a.is_non_overlapping_and_dense();
             return is_laid_alike ? plain : plain.contiguous();
           };
           return std::memcmp(flat(a).const_data_ptr(), flat(b).const_data_ptr(), a.nbytes()) == 0;
         });
}

}  // namespace

void bind_place(py::module_& module, py::handle arbiter) {
  module.def("call_placed", call_placed);
  module.def("_call_at_home", call_at_home);
  module.def("_has_same_bits", has_same_bits);
  def(arbiter, "place(self, kernel, *inputs)",
      R"(Returns a tuple of `kernel` and the inputs, on the device that the policy picks.

`kernel` is the tensor that an operation owns, such as a filter's window. Each argument may also be
nested containers of tensors.

Given only a function, `place` is a decorator. The wrapper moves the tensors in the function's
arguments, and calls the function with their device as the current one. The first argument that holds
a tensor takes the role of `kernel`. Given only a module, `place` returns a module that does the same,
with the original's parameters and buffers in that role.)",
      [](Given given) { return place(arbiter_in(given), given[1], given[2]); });
}

}  // namespace devmetrics::python
