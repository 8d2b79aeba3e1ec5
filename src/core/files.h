#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Both throw std::filesystem::filesystem_error.
namespace devmetrics {

/// Whatever happens, `path` holds its old bytes or all of the new ones. A link is written through,
/// and a file keeps its mode. The drafts that killed saves left in the folder are removed.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

/// A file that does not start with `magic` is not read any further.
std::string read_file(const std::filesystem::path& path, std::string_view magic);

}  // namespace devmetrics
