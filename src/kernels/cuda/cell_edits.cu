#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// A cell always goes to the same thread, which keeps its edits in order.
__global__ void __launch_bounds__(kThreads)
    cell_edits_kernel(const __grid_constant__ CellEdits edits) {
#pragma unroll 1
  for (int which = 0; which < edits.count; ++which) {
    const CellEdit& edit = edits.each[which];
    for (int64_t cell = (int64_t{blockIdx.x} * kThreads) + thread_index(); cell < edit.cells;
         cell += int64_t{gridDim.x} * kThreads)
      edit.apply(cell);
  }
}

}  // namespace

Error edit_cells(const CellEdits& edits, void* stream) {
  int64_t most = 1;
  for (int i = 0; i < edits.count; ++i) most = larger(most, edits.each[i].cells);
  return launch<cell_edits_kernel>(ceil_div(most, kThreads), kThreads, stream, edits);
}

}  // namespace devmetrics::kernels::cuda
