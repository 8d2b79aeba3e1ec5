#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <string_view>

#include "devmetrics/group_label.h"

namespace devmetrics::detail {

/// Bytes that are not 0, and that sort as the labels do. Saved states hold them.
std::string bytes_of(const GroupLabel& label);

/// Sorted and distinct labels, as a tensor of bytes on the host. Each has a row, padded with zeros.
/// The tensor of an empty table is undefined.
class LabelTable {
 public:
  explicit LabelTable(at::Tensor rows = {}) : rows_(std::move(rows)) {}

  /// Of labels as bytes_of gives them, in any order and with any repeats.
  static LabelTable of(std::vector<std::string_view> labels);

  const at::Tensor& rows() const { return rows_; }
  int64_t size() const { return rows_.defined() ? rows_.size(0) : 0; }
  std::string_view bytes(int64_t place) const;
  GroupLabel label(int64_t place) const;

  /// -1 if it is not there.
  int64_t place_of(std::string_view label) const;

  /// The place here of each of the other's labels.
  at::Tensor places_of(const LabelTable& other) const;

  /// key_of each label.
  at::Tensor keys() const;

  LabelTable joined(const LabelTable& other) const;

 private:
  at::Tensor rows_;
};

}  // namespace devmetrics::detail
