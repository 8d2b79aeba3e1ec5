#pragma once

#include <string>
#include <string_view>

#include "devmetrics/state_dict.h"

// A StateDict as bytes; docs/ranks.md gives the format.
namespace devmetrics {

inline constexpr std::string_view kMagic = "devmetrics state";

/// The entry of a whole job's state that holds SharedState::tokens.
inline constexpr const char* kIdentity = "#identity";

bool can_encode(at::ScalarType dtype);

/// Sets the format to the oldest that can hold the data, and then the checksum.
void seal(StateDict& dict);

/// 64-bit FNV-1a.
uint64_t hash_of(std::string_view bytes);

/// Of all but the checksum, which is the hash of these bytes. The tensors are on the host.
std::string encode(const StateDict& dict);
int64_t checksum_of(const StateDict& dict);

/// The bytes of a file: those of `encode`, then the checksum.
std::string encode_file(const StateDict& dict);

/// Throws c10::ValueError, starting with `what`, unless the bytes are whole and of a known format.
StateDict decode_file(std::string_view bytes, const std::string& what);

void check_format(int64_t format, const std::string& what);

}  // namespace devmetrics
