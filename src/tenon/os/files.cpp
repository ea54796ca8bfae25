#include "tenon/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include <vector>

#include "tenon/core/text.hpp"

namespace tenon {

std::optional<std::string> read_small_file(const fs::path& path, std::size_t max_bytes) {
  const std::string what = "Cannot read " + path.string();
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) throw_errno(what);
  if (!S_ISREG(status_of(file.get()).st_mode)) return std::nullopt;
  std::string bytes = read_up_to(file.get(), max_bytes + 1, what);
  if (bytes.size() > max_bytes) {
    throw std::system_error(EFBIG, std::generic_category(),
                            fmt::format("{} (the limit is {})", what, human_size(max_bytes)));
  }
  return bytes;
}

void make_private_folders(const fs::path& path) {
  fs::path made;
  for (const fs::path& part : path) {
    made /= part;
    if (::mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) {
      throw_errno("Cannot make the folder " + made.string());
    }
  }
}

void write_private_file(const fs::path& path, std::string_view bytes) {
  make_private_folders(path.parent_path());
  const std::string what = "Cannot write " + path.string();
  const std::string draft = path.string() + "." + random_hex(8);
  const Fd file =
      checked_fd(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), what);
  try {
    write_all(file.get(), bytes, what);
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) throw_errno(what);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

std::optional<Fd> try_lock(const fs::path& path) {
  make_private_folders(path.parent_path());
  const std::string what = "Cannot lock " + path.string();
  Fd file = checked_fd(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), what);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) throw_errno(what);
  return std::nullopt;
}

std::string random_hex(std::size_t digits) {
  std::vector<unsigned char> bytes((digits + 1) / 2);
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("Cannot get random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, "")).substr(0, digits);
}

TemporaryFolder::TemporaryFolder(const fs::path& prefix) : path_(prefix.string() + random_hex(6)) {
  if (::mkdir(path_.c_str(), 0700) != 0) throw_errno("Cannot make the folder " + path_.string());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tenon
