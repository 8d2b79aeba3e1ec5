#include "core/label_table.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/encoding.h"

namespace devmetrics::detail {
namespace {

// A tuple starts with kTuple. An integer is kInteger and 16 hexadecimal digits. A string is
// kString, its bytes and kEnd; any byte up to kEscape is written as kEscape and a digit.
constexpr char kTuple = 't';
constexpr char kInteger = 'i';
constexpr char kString = 's';
constexpr char kEnd = 1;
constexpr char kEscape = 2;
constexpr size_t kDigits = 16;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

void append_field(const GroupLabel::Field& field, std::string& out) {
  if (const auto* number = std::get_if<int64_t>(&field)) {
    const uint64_t ordered = static_cast<uint64_t>(*number) ^ kSignBit;
    out += kInteger;
    for (size_t i = kDigits; i-- > 0;) out += "0123456789abcdef"[(ordered >> (4 * i)) & 15];
    return;
  }
  out += kString;
  for (const char byte : std::get<std::string>(field)) {
    const bool is_reserved = static_cast<unsigned char>(byte) <= kEscape;
    if (is_reserved) out += kEscape;
    out += is_reserved ? static_cast<char>('0' + byte) : byte;
  }
  out += kEnd;
}

GroupLabel::Field take_field(std::string_view& bytes) {
  const bool is_integer = bytes.front() == kInteger;
  const size_t length = is_integer ? kDigits : bytes.find(kEnd) - 1;
  TORCH_CHECK_VALUE(
      length < bytes.size(),
      "the labels of the saved groups are damaged; restore the saved state from a copy");
  const std::string_view text = bytes.substr(1, length);
  bytes.remove_prefix(length + (is_integer ? 1 : 2));
  if (is_integer) {
    uint64_t ordered = 0;
    std::from_chars(text.begin(), text.end(), ordered, 16);
    return static_cast<int64_t>(ordered ^ kSignBit);
  }
  std::string name;
  for (size_t i = 0; i < text.size(); ++i)
    name +=
        text[i] == kEscape && i + 1 < text.size() ? static_cast<char>(text[++i] - '0') : text[i];
  return name;
}

int64_t key_of_bytes(std::string_view bytes) { return static_cast<int64_t>(hash_of(bytes) >> 1); }

template <class Number>
at::Tensor number_for_each(int64_t count, Number number) {
  at::Tensor numbers = at::empty({count}, at::kLong);
  auto* const out = numbers.mutable_data_ptr<int64_t>();
  for (int64_t i = 0; i < count; ++i) out[i] = number(i);
  return numbers;
}

}  // namespace

std::string bytes_of(const GroupLabel& label) {
  std::string bytes(label.is_tuple ? 1 : 0, kTuple);
  for (const GroupLabel::Field& field : label.fields) append_field(field, bytes);
  return bytes;
}

int64_t key_of(const GroupLabel& label) { return key_of_bytes(bytes_of(label)); }

LabelTable LabelTable::of(std::vector<std::string_view> labels) {
  if (labels.empty()) return LabelTable();
  if (!std::ranges::is_sorted(labels)) std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  const int64_t width = std::ssize(std::ranges::max(labels, {}, &std::string_view::size));
  at::Tensor rows = at::zeros({std::ssize(labels), width}, at::kByte);
  auto* row = static_cast<char*>(rows.mutable_data_ptr());
  for (const std::string_view label : labels)
    std::ranges::copy(label, std::exchange(row, row + width));
  return LabelTable(std::move(rows));
}

std::string_view LabelTable::bytes(int64_t place) const {
  const int64_t width = rows_.size(1);
  const char* row = static_cast<const char*>(rows_.const_data_ptr()) + (place * width);
  return {row, strnlen(row, width)};
}

GroupLabel LabelTable::label(int64_t place) const {
  std::string_view rest = bytes(place);
  GroupLabel label(std::vector<GroupLabel::Field>{});
  label.is_tuple = rest.starts_with(kTuple);
  rest.remove_prefix(label.is_tuple ? 1 : 0);
  while (!rest.empty()) label.fields.push_back(take_field(rest));
  return label;
}

int64_t LabelTable::place_of(std::string_view label) const {
  int64_t first = 0;
  for (int64_t end = size(); first < end;) {
    const int64_t middle = (first + end) / 2;
    bytes(middle) < label ? first = middle + 1 : end = middle;
  }
  return first < size() && bytes(first) == label ? first : -1;
}

at::Tensor LabelTable::places_of(const LabelTable& other) const {
  return number_for_each(other.size(), [&](int64_t i) { return place_of(other.bytes(i)); });
}

at::Tensor LabelTable::keys() const {
  return number_for_each(size(), [&](int64_t i) { return key_of_bytes(bytes(i)); });
}

LabelTable LabelTable::joined(const LabelTable& other) const {
  std::vector<std::string_view> added;
  for (int64_t i = 0; i < other.size(); ++i) {
    if (place_of(other.bytes(i)) < 0) added.push_back(other.bytes(i));
  }
  if (added.empty()) return *this;
  std::vector<std::string_view> known(size());
  for (int64_t i = 0; i < size(); ++i) known[i] = bytes(i);
  std::vector<std::string_view> all;
  std::ranges::merge(known, added, std::back_inserter(all));
  return of(std::move(all));
}

}  // namespace devmetrics::detail
