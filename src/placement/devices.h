#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Stream.h>

#include <optional>

#include "devmetrics/float64.h"

// What a device can do, and how its streams are ordered. Every device here has its index.
namespace devmetrics::placement {

/// Whether the tensor's memory holds its values. That of a lazy negation or a subclass does not.
bool is_plain_memory(const at::Tensor& tensor);

using detail::supports_float64;

/// The calling thread's stream, or nothing on the host and on back ends that order their own work.
std::optional<c10::Stream> current_stream(c10::Device device);

/// The stream that uploads use, so that waiting for one does not wait for queued kernels.
c10::Stream upload_stream(c10::Device device);

/// Whether work on the stream is being captured into a graph instead of run.
bool is_capturing(c10::Stream stream);

/// Work queued on `later` from now on starts after what `earlier` holds now. The host goes on.
void order_after(c10::Stream earlier, c10::Stream later);

/// Keeps the allocator from reusing the tensor's memory while work on `stream` may touch it.
void keep_alive_on(const at::Tensor& tensor, c10::Stream stream);

}  // namespace devmetrics::placement
