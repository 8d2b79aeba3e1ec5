#pragma once

#include "common/convert.h"
#include "devmetrics/definition.h"

namespace devmetrics::python {

struct GivenOptions {
  Settings settings;  ///< Only those that were given.
  Placement placement;
  std::vector<GroupLabel> groups;  ///< For detail::Parts.
};

/// Throws for a keyword that is not an option of the definition.
GivenOptions read_options(std::string_view function, const detail::Definition& definition,
                          const py::dict& keywords);

/// All that its constructor takes by keyword.
std::vector<std::string> option_names(const detail::Definition& definition);

std::optional<DeviceArbiter> read_arbiter(std::string_view function, py::handle object);

/// The keyword by which the metric takes a network, or null.
const char* network_keyword(const detail::Definition& definition);

}  // namespace devmetrics::python
