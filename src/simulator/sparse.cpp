// Sparse tensors in the COO layout, which are two dense ones. Their arithmetic is the CPU's.
#include <ATen/ops/_coalesced_native.h>
#include <ATen/ops/_indices_native.h>
#include <ATen/ops/_nnz_native.h>
#include <ATen/ops/_sparse_coo_tensor_with_dims_and_tensors_native.h>
#include <ATen/ops/_sparse_coo_tensor_with_dims_native.h>
#include <ATen/ops/_values_native.h>
#include <ATen/ops/clone_native.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/copy_sparse_to_sparse_native.h>
#include <ATen/ops/dense_dim_native.h>
#include <ATen/ops/empty_like_native.h>
#include <ATen/ops/empty_native.h>
#include <ATen/ops/indices_native.h>
#include <ATen/ops/is_coalesced_native.h>
#include <ATen/ops/sparse_dim_native.h>
#include <ATen/ops/sparse_resize_and_clear_native.h>
#include <ATen/ops/values_native.h>
#include <torch/library.h>

namespace sim {
namespace {

TORCH_LIBRARY_IMPL(aten, SparsePrivateUse1, m) {
  namespace native = at::native;
  m.impl("_sparse_coo_tensor_with_dims_and_tensors",
         native::new_with_dims_and_tensor_sparse_symint);
  m.impl("_sparse_coo_tensor_with_dims", native::new_with_dims_sparse);
  m.impl("empty.memory_format", native::empty_sparse);
  m.impl("empty_like", native::empty_like_sparse_coo);
  m.impl("copy_", native::copy_sparse_wrapper_);
  m.impl("copy_sparse_to_sparse_", native::copy_sparse_);
  m.impl("clone", native::clone_sparse);
  m.impl("sparse_resize_and_clear_", native::sparse_resize_and_clear_);
  m.impl("_indices", native::_indices_sparse);
  m.impl("_values", native::_values_sparse);
  m.impl("indices", native::indices_sparse);
  m.impl("values", native::values_sparse);
  m.impl("_nnz", native::_nnz_sparse);
  m.impl("sparse_dim", native::sparse_dim_sparse);
  m.impl("dense_dim", native::dense_dim_sparse);
  m.impl("is_coalesced", native::is_coalesced_sparse);
  m.impl("_coalesced_", native::_coalesced_sparse_);
}

}  // namespace
}  // namespace sim
