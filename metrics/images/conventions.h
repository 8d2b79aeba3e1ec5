#pragma once

#include "devmetrics/image_options.h"
#include "metrics/images/image_spec.h"

// `op` is a literal that starts each message.
namespace devmetrics::ops {

/// Fills in what is unset, spells out each axis, and sets `convention` to the one that the result
/// amounts to, if any. So options that mean the same are equal.
metrics::SSIMOptions resolved(std::string_view op, metrics::SSIMOptions options);
metrics::MSSSIMOptions resolved(std::string_view op, metrics::MSSSIMOptions options);
metrics::PSNROptions resolved(std::string_view op, metrics::PSNROptions options);

/// From resolved options. Throws if one is bad.
SsimSpec spec_of(std::string_view op, const metrics::SSIMOptions& options);
MsSsimSpec spec_of(std::string_view op, const metrics::MSSSIMOptions& options);
PsnrSpec spec_of(std::string_view op, const metrics::PSNROptions& options);

}  // namespace devmetrics::ops
