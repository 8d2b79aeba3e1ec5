#pragma once

#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>

namespace sim {

/// The memory of a pretended device, as a CPU tensor that does not own it.
inline at::Tensor on_cpu(const at::Tensor& tensor) {
  const c10::InferenceMode writable_later(false);
  at::Tensor view = at::from_blob(const_cast<void*>(tensor.const_data_ptr()), tensor.sizes(),
                                  tensor.strides(), at::dtype(tensor.scalar_type()));
  view._set_neg(tensor.is_neg());
  view._set_conj(tensor.is_conj());
  return view;
}

}  // namespace sim
