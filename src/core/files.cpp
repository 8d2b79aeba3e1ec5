#include "core/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "ops/memory.h"

namespace devmetrics {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void require(bool succeeded, const char* action, const fs::path& path) {
  if (!succeeded) throw fs::filesystem_error(action, path, {errno, std::generic_category()});
}

}  // namespace

void write_atomically(const fs::path& path, std::string_view bytes) {
  // Random, as ranks on several machines may write the same path at once.
  std::random_device random;
  const fs::path draft =
      path.parent_path() / (".devmetrics-" + std::to_string(random()) + std::to_string(random()));
  const File file(std::fopen(draft.c_str(), "wbx"));
  require(file != nullptr, "cannot save", path);
  try {
    require(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                std::rename(draft.c_str(), path.c_str()) == 0,
            "cannot save", path);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

std::string read_file(const fs::path& path, std::string_view magic) {
  const size_t size = fs::file_size(path);  // refuses folders and pipes
  const File file(std::fopen(path.c_str(), "rb"));
  require(file != nullptr, "cannot load", path);
  std::string bytes;
  const auto read_to = [&](size_t end) {
    const size_t start = bytes.size();
    bytes.resize(end);
    bytes.resize(start + std::fread(bytes.data() + start, 1, end - start, file.get()));
    require(std::ferror(file.get()) == 0, "cannot load", path);
  };
  read_to(std::min(size, magic.size()));
  if (bytes != magic) return bytes;
  ops::check_state_fits(path.string(), static_cast<double>(size) / 8, "load it on a larger one");
  read_to(size);
  return bytes;
}

}  // namespace devmetrics
