#include "metrics/tokens.h"

#include <ATen/EmptyTensor.h>
#include <c10/core/InferenceMode.h>

#include <unordered_map>

namespace devmetrics::python {
namespace {

/// It is never destroyed, since metrics may outlive the library's static objects.
std::unordered_map<int64_t, py::handle>& token_owners() {
  static auto* const owners = new std::unordered_map<int64_t, py::handle>();
  return *owners;
}

}  // namespace

py::object make_token(py::handle owner, int64_t& serial) {
  static int64_t latest = 0;
  // It is made without the dispatcher, so that no mode of the caller's changes what it is.
  const c10::InferenceMode normal_tensors(false);
  const at::Tensor token = at::detail::empty_cpu({1}, at::kLong);
  serial = ++latest;
  *token.mutable_data_ptr<int64_t>() = serial;
  py::object object = to_python(token);
  token_owners().emplace(serial, owner);
  return object;
}

void forget_token(int64_t serial) { token_owners().erase(serial); }

py::object owner_of_token(py::handle token) {
  const auto found = token_owners().find(*unpack_tensor(token).const_data_ptr<int64_t>());
  TORCH_CHECK(found != token_owners().end() && Py_REFCNT(found->second.ptr()) > 0,
              "update: the metric that this graph was traced with no longer exists");
  return py::reinterpret_borrow<py::object>(found->second);
}

}  // namespace devmetrics::python
