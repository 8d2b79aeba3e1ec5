#include "core/files.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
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

constexpr std::string_view kDraft = ".devmetrics-";

/// A lock may not reach other machines, so a draft's name says which machine writes it.
std::string own_drafts() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(kDraft) + std::to_string(std::hash<std::string_view>()(host.data())) + "-";
}

/// A writer holds a lock on its draft, which the system drops if the writer is killed.
void remove_abandoned_drafts(const fs::path& folder) {
  const std::string own = own_drafts();
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kDraft) ||
        name.find_first_not_of("0123456789-", kDraft.size()) != std::string::npos ||
        !entry.is_regular_file(ignored) ||
        (!name.starts_with(own) && entry.last_write_time(ignored) > long_ago))
      continue;
    const File file(std::fopen(entry.path().c_str(), "rbe"));
    if (file && flock(fileno(file.get()), LOCK_SH | LOCK_NB) == 0) fs::remove(entry, ignored);
  }
}

/// A new, locked file in `folder`. Its name is random, as several ranks may save to one path.
std::pair<File, fs::path> new_draft(const fs::path& folder, const fs::path& path) {
  for (std::random_device random;;) {
    fs::path draft = folder / (own_drafts() + std::to_string(random()) + std::to_string(random()));
    File file(std::fopen(draft.c_str(), "wbxe"));
    require(file != nullptr, "cannot save", path);
    flock(fileno(file.get()), LOCK_EX);
    // Until it was locked, another save could take it for abandoned.
    if (fs::exists(draft)) return {std::move(file), std::move(draft)};
  }
}

/// What `path` links to, even if that is not there yet.
fs::path target_of(const fs::path& path) {
  fs::path target = fs::absolute(path);
  for (int links = 0; fs::is_symlink(target); ++links) {
    errno = ELOOP;
    require(links < 40, "cannot save", path);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

}  // namespace

void write_atomically(const fs::path& path, std::string_view bytes) {
  const fs::path target = target_of(path);
  struct stat old{};
  const bool replaces = stat(path.c_str(), &old) == 0;
  const auto write_to = [&](const File& file) {
    require(file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                std::fflush(file.get()) == 0,
            "cannot save", path);
  };
  // A device or a pipe must not be replaced by a file.
  if (replaces && !S_ISREG(old.st_mode)) return write_to(File(std::fopen(path.c_str(), "wbe")));
  remove_abandoned_drafts(target.parent_path());
  const auto [file, draft] = new_draft(target.parent_path(), path);
  const int descriptor = fileno(file.get());
  try {
    if (replaces) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
        std::ignore = fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
      fchmod(descriptor, old.st_mode & 07777);
    }
    write_to(file);
    require(fsync(descriptor) == 0 && std::rename(draft.c_str(), target.c_str()) == 0,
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
  ops::check_state_fits(path.string(), static_cast<double>(size) / 8,
                        "load it on a machine with more memory");
  read_to(size);
  return bytes;
}

}  // namespace devmetrics
