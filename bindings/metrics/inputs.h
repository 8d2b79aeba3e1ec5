#pragma once

#include "common/convert.h"
#include "devmetrics/scripting.h"

// From the arguments of update() to a batch.
namespace devmetrics::python {

struct UpdateArguments {
  at::Tensor y_pred{};
  at::Tensor y{};
  UpdateOptions options{};
  std::unique_ptr<TypedBatch> typed{};    ///< In place of the pair.
  std::unique_ptr<TypedBatch> typed_b{};  ///< The options point to it.
};

/// What the arguments of update() stand for.
struct Expected {
  Inputs inputs = Inputs::kPair;
  detail::Takes takes{};
};

Expected expected_by(const Metric& metric);

/// By its members, apart from any that has an entry in `taken`.
Expected expected_by(const MetricGroup& group, std::span<const detail::Data> taken = {});

/// Each of the last four may be None.
UpdateOptions read_update_options(std::string_view name, const DeviceArbiter& arbiter,
                                  const detail::Takes& takes, py::object groups, py::object mask,
                                  py::object ids, py::object weights);

UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter,
                            const Expected& expected, const py::tuple& positional,
                            const py::dict& keywords);

}  // namespace devmetrics::python
