#include "core/encoding.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace devmetrics {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

// A dtype's code is its place here, and a setting's its place in Setting: append, never reorder.
constexpr std::array kDtypes{at::kLong, at::kDouble, at::kFloat,        at::kInt,
                             at::kByte, at::kBool,   at::kHalf,         at::kBFloat16,
                             at::kChar, at::kShort,  at::kComplexFloat, at::kComplexDouble};
constexpr int64_t kDtypesOfFormat1 = 6;
constexpr size_t kWord = 8;

class Writer {
 public:
  void put(std::monostate /*unset*/) {}
  void put(bool value) { put(int64_t{value}); }
  void put(int64_t value) { bytes.append(reinterpret_cast<const char*>(&value), kWord); }
  void put(double value) { put(std::bit_cast<int64_t>(value)); }

  void put(const std::string& text) {
    put(std::ssize(text));
    bytes += text;
  }

  template <class T>
  void put(const std::vector<T>& values) {
    put(std::ssize(values));
    for (const T& value : values) put(value);
  }

  void put(const Settings::value_type& setting) {
    put(setting.first);
    put(static_cast<int64_t>(setting.second.index()));
    std::visit([&](const auto& value) { put(value); }, setting.second);
  }

  void put(const StateDict::Tensors& tensors) {
    put(std::ssize(tensors));
    for (const auto& [name, tensor] : tensors) {
      put(name);
      put(std::ranges::find(kDtypes, tensor.scalar_type()) - kDtypes.begin());
      put(tensor.sizes().vec());
      const at::Tensor dense = tensor.contiguous();
      bytes.append(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes());
    }
  }

  std::string bytes{kMagic};
};

/// Trusts nothing: no length is used before it is held against the bytes that are left.
class Reader {
 public:
  Reader(std::string_view bytes, const std::string& what) : bytes_(bytes), what_(what) {}

  void require(bool condition) const {
    TORCH_CHECK_VALUE(condition, what_, " is damaged or cut short; restore it from a copy");
  }

  bool at_end() const { return bytes_.empty(); }

  void get(std::monostate& /*unset*/) {}
  void get(bool& value) { value = below(2) == 1; }
  void get(int64_t& value) { std::memcpy(&value, take(kWord).data(), kWord); }
  void get(double& value) { std::memcpy(&value, take(kWord).data(), kWord); }
  void get(std::string& text) { text = take(below(bytes_.size())); }

  template <class T>
  void get(std::vector<T>& values) {
    for (size_t left = below(bytes_.size()); left > 0; --left) get(values.emplace_back());
  }

  void get(Settings::value_type& setting) {
    const std::array<Setting, std::variant_size_v<Setting>> kinds{Setting(),
                                                                  false,
                                                                  int64_t{0},
                                                                  0.0,
                                                                  std::string(),
                                                                  std::vector<int64_t>(),
                                                                  std::vector<double>()};
    get(setting.first);
    setting.second = kinds[below(kinds.size())];
    std::visit([&](auto& value) { get(value); }, setting.second);
  }

  void get(StateDict::Tensors& tensors) {
    for (size_t left = below(bytes_.size()); left > 0; --left) {
      std::string name;
      get(name);
      require(tensors.emplace(name, tensor()).second);
    }
  }

 private:
  std::string_view take(size_t count) {
    require(count <= bytes_.size());
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  size_t below(size_t limit) {
    int64_t value = 0;
    get(value);
    require(value >= 0 && static_cast<size_t>(value) < limit);
    return value;
  }

  at::Tensor tensor() {
    const at::ScalarType dtype = kDtypes[below(kDtypes.size())];
    std::vector<int64_t> shape;
    get(shape);
    auto full = static_cast<int64_t>(c10::elementSize(dtype));  // as if no size were 0
    for (const int64_t size : shape)
      require(size >= 0 && !__builtin_mul_overflow(full, std::max<int64_t>(size, 1), &full));
    const std::string_view data = take(std::ranges::count(shape, 0) > 0 ? 0 : full);
    at::Tensor result = at::empty(shape, dtype);
    std::ranges::copy(data, static_cast<char*>(result.mutable_data_ptr()));
    return result;
  }

  std::string_view bytes_;
  const std::string& what_;
};

}  // namespace

bool can_encode(at::ScalarType dtype) { return std::ranges::count(kDtypes, dtype) > 0; }

void seal(StateDict& dict) {
  const auto is_new = [](const StateDict::Tensors::value_type& entry) {
    const int64_t code = std::ranges::find(kDtypes, entry.second.scalar_type()) - kDtypes.begin();
    return code >= kDtypesOfFormat1 || entry.first.ends_with(kIdentity);
  };
  const bool has_new =
      std::ranges::any_of(dict.state, is_new) || std::ranges::any_of(dict.shared_state, is_new);
  dict.format = has_new ? 2 : 1;
  dict.checksum = checksum_of(dict);
}

uint64_t hash_of(std::string_view bytes) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

std::string encode(const StateDict& dict) {
  Settings options = dict.options;
  std::ranges::sort(options, {}, &Settings::value_type::first);
  Writer writer;
  writer.put(dict.format);
  writer.put(dict.metric);
  writer.put(options);
  writer.put(dict.state);
  writer.put(dict.shared_state);
  return std::move(writer.bytes);
}

int64_t checksum_of(const StateDict& dict) { return static_cast<int64_t>(hash_of(encode(dict))); }

std::string encode_file(const StateDict& dict) {
  Writer writer{encode(dict)};
  writer.put(dict.checksum);
  return std::move(writer.bytes);
}

StateDict decode_file(std::string_view bytes, const std::string& what) {
  TORCH_CHECK_VALUE(bytes.starts_with(kMagic), what,
                    " is not a file that save() wrote, or is damaged; for one from torch.save, use "
                    "load_state_dict");
  Reader reader(bytes.substr(kMagic.size()), what);
  StateDict dict;
  reader.get(dict.format);
  check_format(dict.format, what);
  reader.get(dict.metric);
  reader.get(dict.options);
  reader.get(dict.state);
  reader.get(dict.shared_state);
  reader.get(dict.checksum);
  reader.require(reader.at_end() && hash_of(bytes.substr(0, bytes.size() - kWord)) ==
                                        static_cast<uint64_t>(dict.checksum));
  return dict;
}

void check_format(int64_t format, const std::string& what) {
  TORCH_CHECK_VALUE(
      format >= 1 && format <= StateDict::kFormat, what, " has format version ", format,
      ", but this release reads up to version ", StateDict::kFormat,
      "; upgrade devmetrics, or if that is no real version, restore the damaged state from a copy");
}

}  // namespace devmetrics
