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
///
/// torch never gives pinned memory back. So a move may stage only a few MiB, and its other copies
/// between the host and a device block.
class Copier {
 public:
  Copier(Counters& counters, Uploads uploads, bool alone)
      : counters_(counters), uploads_(uploads), alone_(alone) {}

  at::Tensor copy(const at::Tensor& tensor, const detail::Target& target);

  /// Bytes on `device` for the caller to fill and then `send`.
  at::Tensor buffer(int64_t bytes, c10::Device device);
  at::Tensor send(const at::Tensor& buffer, c10::Device device);

  /// Waits once for each stream with a download that has not ended.
  void wait();

  /// After `wait`: the result of `copy` in memory that the user may keep, which is never pinned.
  at::Tensor unpinned(at::Tensor result) const;

 private:
  at::Tensor upload(const at::Tensor& tensor, const detail::Target& target, c10::Stream stream);
  at::Tensor download(const at::Tensor& tensor, const detail::Target& target);
  bool reserve_pinned(int64_t bytes);

  Counters& counters_;
  Uploads uploads_;
  bool alone_;  // then a download may as well block, and needs no pinned memory
  int64_t pinned_bytes_ = 0;
  std::vector<at::Tensor> staged_;  // downloads, and buffers to upload
  std::vector<c10::Stream> downloading_;
};

}  // namespace devmetrics::placement
