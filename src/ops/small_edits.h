#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/SmallVector.h>

#include "kernels/common/cell_edits.h"

namespace devmetrics::ops {

/// Changes the many small tensors of a state together: in one launch on an accelerator, and with
/// no tensor op on the host.
class SmallEdits {
 public:
  using Kind = kernels::CellEdit::Kind;

  explicit SmallEdits(c10::Device device) : device_(device) {}

  /// Whether it takes a tensor: a small and dense one of int64 or float64, on its device.
  bool takes(const at::Tensor& tensor) const;

  /// For tensors that it takes, which must live until `run`. `from` is undefined for kZero.
  void add(Kind kind, const at::Tensor& to, const at::Tensor& from = {});

  /// A new tensor that `run` will fill with the values of one that it takes.
  at::Tensor copy_of(const at::Tensor& tensor);

  void run() const;

 private:
  c10::Device device_;
  c10::SmallVector<kernels::CellEdit, 16> edits_;
};

}  // namespace devmetrics::ops
