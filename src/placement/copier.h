#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Stream.h>

#include <vector>

#include "devmetrics/target.h"
#include "placement/counters.h"

// The only code that copies between devices.
namespace devmetrics::placement {

enum class Uploads : uint8_t {
  kBySize,  ///< Small ones are staged; a large one waits for its own copy.
  kStaged,  ///< Through pinned memory, with no wait.
  kComplete,
};

/// Makes and counts the copies of one move. Each is ready for the current stream, and the caller
/// may reuse a host source at once; but a result on the host must not be read before `wait`.
class Copier {
 public:
  Copier(Counters& counters, Uploads uploads, bool alone)
      : counters_(counters), uploads_(uploads), alone_(alone) {}

  at::Tensor copy(const at::Tensor& tensor, const detail::Target& target);

  /// For a private buffer, which is pinned if it is on the host.
  at::Tensor send(const at::Tensor& buffer, c10::Device device);

  /// Waits once for each stream with a download.
  void wait();

 private:
  at::Tensor upload(const at::Tensor& tensor, const detail::Target& target, c10::Stream stream);
  bool defer_download(c10::Device from);

  Counters& counters_;
  Uploads uploads_;
  bool alone_;  // then a download may as well block, and needs no pinned memory
  std::vector<c10::Stream> downloading_;
};

}  // namespace devmetrics::placement
