// Ops that torch expects of an accelerator and that the CPU lacks, written in other ops.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

namespace sim {
namespace {

using Bias = std::optional<at::Tensor>;

at::Tensor biased(const at::Tensor& gates, const Bias& bias) {
  return bias && bias->defined() ? gates.add(*bias) : gates;
}

// The last result of each cell is a workspace for a backward op, which autograd does not need here.

std::tuple<at::Tensor, at::Tensor, at::Tensor> lstm_cell(const at::Tensor& of_input,
                                                         const at::Tensor& of_hidden,
                                                         const at::Tensor& cell,
                                                         const Bias& input_bias,
                                                         const Bias& hidden_bias) {
  const auto gates = biased(of_input, input_bias).add(biased(of_hidden, hidden_bias)).chunk(4, 1);
  const at::Tensor next = gates[1].sigmoid().mul(cell).add(gates[0].sigmoid().mul(gates[2].tanh()));
  return {gates[3].sigmoid().mul(next.tanh()), next, cell.new_empty({0})};
}

std::tuple<at::Tensor, at::Tensor> gru_cell(const at::Tensor& of_input, const at::Tensor& of_hidden,
                                            const at::Tensor& hidden, const Bias& input_bias,
                                            const Bias& hidden_bias) {
  const auto x = biased(of_input, input_bias).chunk(3, 1);
  const auto h = biased(of_hidden, hidden_bias).chunk(3, 1);
  const at::Tensor candidate = x[2].add(x[0].add(h[0]).sigmoid().mul(h[2])).tanh();
  return {hidden.sub(candidate).mul(x[1].add(h[1]).sigmoid()).add(candidate),
          hidden.new_empty({0})};
}

void register_cells(torch::Library& library) {
  library.impl("_thnn_fused_lstm_cell", lstm_cell);
  library.impl("_thnn_fused_gru_cell", gru_cell);
}

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, m) { register_cells(m); }
TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) { register_cells(m); }

}  // namespace
}  // namespace sim
