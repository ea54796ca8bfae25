#include "tenon/os/rewrite_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/json.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

constexpr int kRewriteVersion = 1;

/// On disk: a line of JSON with the sizes, then the path, the old content and the new.
struct RewriteRecord {
  std::int64_t inode;
  std::string path;
  std::string before;
  std::string after;

  std::string bytes() const {
    const Json header = {{"version", kRewriteVersion},
                         {"inode", inode},
                         {"path", path.size()},
                         {"before", before.size()},
                         {"after", after.size()}};
    return fmt::format("{}\n{}{}{}", to_text(header), path, before, after);
  }
};

/// Returns nothing if the record is incomplete, which means that the file was not changed yet.
std::optional<RewriteRecord> parse_rewrite(const Json& header, std::string_view body) {
  const auto size = [&](const char* key) {
    return static_cast<std::size_t>(integer_member(header, key));
  };
  if (size("path") == 0 || body.size() != size("path") + size("before") + size("after")) {
    return std::nullopt;
  }
  return RewriteRecord{integer_member(header, "inode"), std::string(body.substr(0, size("path"))),
                       std::string(body.substr(size("path"), size("before"))),
                       std::string(body.substr(size("path") + size("before")))};
}

/// Writes only from the first difference to the last, so that restoring needs no new space.
void overwrite(int fd, std::string_view current, std::string_view wanted, const std::string& what) {
  std::size_t end = wanted.size();
  while (end > 0 && end <= current.size() && current[end - 1] == wanted[end - 1]) --end;
  const auto start = std::ranges::mismatch(wanted.substr(0, end), current).in1 - wanted.begin();
  if (::lseek(fd, start, SEEK_SET) < 0) throw_errno(what);
  write_all(fd, wanted.substr(0, end).substr(static_cast<std::size_t>(start)), what);
  // Only if it shrinks, so that what a program appends meanwhile stays.
  if (wanted.size() < current.size() && ::ftruncate(fd, std::ssize(wanted)) != 0) throw_errno(what);
  if (::fsync(fd) != 0) throw_errno(what);
}

/// Returns true if every byte is from the old or the new content, or never reached the disk.
bool is_half_written(std::string_view current, const RewriteRecord& record) {
  const auto [least, most] = std::minmax({record.before.size(), record.after.size()});
  if (current.size() < least || current.size() > most) return false;
  for (std::size_t i = 0; i < current.size(); ++i) {
    const char before = i < record.before.size() ? record.before[i] : '\0';
    if (current[i] != before && (i >= record.after.size() || current[i] != record.after[i])) {
      return false;
    }
  }
  return true;
}

/// Returns a message for the user, or "".
std::string recover_file(const RewriteRecord& record, const fs::path& record_path) {
  const Fd file(::open(record.path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (file && static_cast<std::int64_t>(status_of(file.get()).inode) == record.inode) {
    const std::string current =
        read_from_start(file.get(), std::max(record.before.size(), record.after.size()) + 1);
    if (current == record.before || current == record.after) return "";
    if (is_half_written(current, record)) {
      overwrite(file.get(), current, record.before, "Cannot restore " + record.path);
      return fmt::format("A write to {} was interrupted. The file has been restored.", record.path);
    }
  }
  const fs::path copy = fs::path(record_path).replace_extension("saved");
  write_private_file(copy, record.before);
  return fmt::format(
      "A write to {} was interrupted. The file has changed since then, so it was not restored. Its "
      "content from before that write is in {}.",
      record.path, copy.string());
}

std::string recover_one(const fs::path& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::flock(file.get(), LOCK_EX | LOCK_NB) != 0) return "";  // Its writer is running.
  if (status_of(file.get()).links == 0) return "";                      // It has just finished.
  const std::string bytes = read_from_start(file.get(), SIZE_MAX);
  const std::size_t line_end = bytes.find('\n');
  const Json header = json_or_null(bytes.substr(0, line_end));
  if (integer_member(header, "version") > kRewriteVersion) return "";
  const auto record = parse_rewrite(header, std::string_view(bytes).substr(line_end + 1));
  std::string message = record ? recover_file(*record, path) : "";
  fs::remove(path);
  return message;
}

}  // namespace

void RewriteLog::rewrite(const Fd& file, const fs::path& path, std::string_view bytes,
                         const std::function<std::string()>& appended) const {
  const std::string what = "Cannot write " + path.string();
  const RewriteRecord record{static_cast<std::int64_t>(status_of(file.get()).inode), path,
                             read_from_start(file.get(), SIZE_MAX),
                             std::string(bytes) + appended()};
  if (!bytes.empty() && ::fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, std::ssize(bytes)) != 0 &&
      errno != EOPNOTSUPP) {
    throw_errno(what);
  }
  const fs::path record_path = folder_ / (random_hex(16) + ".rewrite");
  const Fd lock = write_private_file(record_path, record.bytes());
  std::string before;
  std::string after;
  try {
    // Both must describe the same moment, or a line that is appended between them would be cut off.
    constexpr int kMaxReads = 100;
    for (int reads = 1;; ++reads) {
      before = read_from_start(file.get(), SIZE_MAX);
      after = std::string(bytes) + appended();
      if (status_of(file.get()).size == before.size()) break;
      if (reads == kMaxReads)
        throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy), what);
    }
  } catch (...) {
    fs::remove(record_path);
    throw;
  }
  try {
    overwrite(file.get(), before, after, what);
  } catch (const std::system_error&) {
    // If this fails too, the record stays for the next start.
    overwrite(file.get(), read_from_start(file.get(), SIZE_MAX), before, what);
    fs::remove(record_path);
    throw;
  }
  fs::remove(record_path);
}

std::vector<std::string> RewriteLog::recover() const {
  std::vector<std::string> messages;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder_, missing)) {
    if (entry.path().extension() != ".rewrite") continue;
    try {
      messages.push_back(recover_one(entry.path()));
    } catch (const std::system_error& error) {
      messages.push_back(fmt::format("{}. tenon will try again at its next start.", error.what()));
    }
  }
  std::erase(messages, "");
  return messages;
}

Fd RewriteLog::lock(const fs::path& path) const {
  try {  // Files share 256 locks, so the locks never need to be removed.
    return wait_for_lock(folder_ / (sha256(path.native()).substr(0, 2) + ".lock"));
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::device_or_resource_busy) throw;
    return {};
  }
}

}  // namespace tenon
