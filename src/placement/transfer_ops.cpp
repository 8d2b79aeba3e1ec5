#include "placement/transfer_ops.h"

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <array>

#include "devmetrics/arbiter.h"

namespace devmetrics::placement {
namespace {

using Arguments = c10::ArrayRef<const c10::IValue>;

// The host needs a size or a value from the device to finish these. Boolean indexing calls nonzero.
constexpr std::array<std::string_view, 9> kReadingOps{"nonzero",
                                                      "masked_select",
                                                      "_unique",
                                                      "_unique2",
                                                      "unique_dim",
                                                      "unique_consecutive",
                                                      "unique_dim_consecutive",
                                                      "bincount",
                                                      "equal"};

std::optional<Transfers> copy(const at::Tensor& source, c10::Device to, int64_t bytes,
                              bool non_blocking) {
  const c10::Device from = source.device();
  if (from == to || from.is_meta() || to.is_meta() || bytes == 0) return std::nullopt;
  return Transfers{"copy", from, to, !non_blocking && (from.is_cpu() || to.is_cpu()), "", 1, bytes};
}

std::optional<Transfers> read(std::string_view op, const at::Tensor& source, int64_t bytes) {
  if (source.is_cpu() || source.is_meta()) return std::nullopt;
  return Transfers{std::string(op), source.device(), c10::kCPU, true, "", 1, bytes};
}

// _to_copy(self, dtype, layout, device, pin_memory, non_blocking, memory_format). Opaque back ends
// such as XLA do it without a copy_.
std::optional<Transfers> to_copy(const at::Tensor& self, Arguments arguments) {
  if (!arguments[3].isDevice()) return std::nullopt;
  const c10::Device named = arguments[3].toDevice();
  const at::ScalarType dtype =
      arguments[1].isNone() ? self.scalar_type() : arguments[1].toScalarType();
  const int64_t bytes = self.numel() * static_cast<int64_t>(c10::elementSize(dtype));
  const bool is_exact = named.has_index() && !named.is_cpu();
  return copy(self, is_exact ? named : DeviceArbiter::resolve(named), bytes, arguments[5].toBool());
}

}  // namespace

std::optional<Transfers> transfer_of(const at::RecordFunction& op) {
  constexpr std::string_view kPrefix = "aten::";
  std::string_view name = op.name();
  const Arguments arguments = op.inputs();
  if (!name.starts_with(kPrefix) || arguments.empty() || !arguments[0].isTensor()) return {};
  name.remove_prefix(kPrefix.size());
  const at::Tensor& self = arguments[0].toTensor();
  if (!self.defined() || self.unsafeGetTensorImpl()->is_python_dispatch()) return {};

  if (name == "_to_copy") return to_copy(self, arguments);
  if (name == "copy_" && arguments[1].isTensor()) {
    const int64_t bytes = self.numel() * self.element_size();
    return copy(arguments[1].toTensor(), self.device(), bytes, arguments[2].toBool());
  }
  if (name == "_local_scalar_dense") return read("item", self, self.element_size());
  const bool lacks_size =
      name == "repeat_interleave" && arguments.size() == 2 && arguments[1].isNone();
  const bool reads = lacks_size || std::ranges::find(kReadingOps, name) != kReadingOps.end();
  return reads ? read(name, self, sizeof(int64_t)) : std::nullopt;
}

}  // namespace devmetrics::placement
