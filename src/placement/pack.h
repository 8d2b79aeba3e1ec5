#pragma once

#include <vector>

#include "placement/copier.h"

namespace devmetrics::placement {

/// Small tensors from one device that cross in one copy, and arrive each with its own storage.
class Pack {
 public:
  /// Whether the tensor should cross in a pack, if there are others.
  static bool suits(const at::Tensor& tensor, const detail::Target& target);

  explicit Pack(c10::Device source) : source_(source) {}

  bool has_room_for(const at::Tensor& tensor) const;

  /// `*slot` is replaced by `unpack`, or at once by `send` if there are too few to pack.
  void add(at::Tensor* slot, const detail::Target& target);

  void send(Copier& copier, const detail::Target& target);

  /// After the copier's wait.
  void unpack();

 private:
  struct Member {
    at::Tensor* slot;
    at::ScalarType dtype;
    std::vector<int64_t> strides;
    int64_t offset;  // in bytes
  };

  std::vector<at::Tensor> views_of(const at::Tensor& buffer) const;

  c10::Device source_;
  std::vector<Member> members_;
  int64_t bytes_ = 0;
  at::Tensor arrived_;
};

}  // namespace devmetrics::placement
