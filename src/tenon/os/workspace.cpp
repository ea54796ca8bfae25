#include "tenon/os/workspace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <deque>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/tree_watch.hpp"

namespace tenon {
namespace {

constexpr int kMaxLinks = 40;  // As in the kernel.

/// Like realpath(3), but it also follows links whose target is missing.
fs::path follow_links(const fs::path& absolute, Workspace::LastLink last) {
  std::deque<fs::path> parts(absolute.begin(), absolute.end());
  fs::path resolved;
  for (int links = 0; !parts.empty();) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      resolved = resolved.parent_path();
      continue;
    }
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(resolved / part, not_a_link);
    if (not_a_link || (parts.empty() && last == Workspace::LastLink::keep)) {
      resolved /= part;  // The part "/" starts again from the top.
    } else if (++links > kMaxLinks) {
      throw tool_error("{} is a loop of links.", absolute.string());
    } else {
      parts.insert(parts.begin(), target.begin(), target.end());
    }
  }
  return resolved;
}

std::string advice_on(const std::string& missing) {
  if (missing.size() < 2 || missing[1] != ':' ||
      std::isalpha(static_cast<unsigned char>(missing[0])) == 0) {
    return "Name an existing folder with -C.";
  }
  // A shell removes unquoted backslashes, so the first may be missing.
  std::string rest = replace_all(missing.substr(2), "\\", "/");
  rest.erase(0, rest.find_first_not_of('/'));
  return fmt::format("That is a Windows path. Under WSL, write it as /mnt/{}/{}.",
                     ascii_lower(missing.substr(0, 1)), rest);
}

Fd open_beneath(const Fd& root, const InsidePath& path, int flags) {
  open_how how{};
  how.flags = static_cast<unsigned>(flags | O_CLOEXEC);
  how.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS;
  Fd fd(static_cast<int>(::syscall(__NR_openat2, root.get(), path.text.c_str(), &how, sizeof how)));
  if (!fd && (errno == ELOOP || errno == EXDEV)) {
    throw Refusal(fmt::format("{} changed into a link during the call.", path.text));
  }
  return fd;
}

/// Returns true if the path already has the form of an InsidePath.
bool is_normalised(std::string_view path) {
  return !path.starts_with('~') && std::ranges::none_of(split(path, '/'), [](auto part) {
    return part.empty() || part == "." || part == "..";
  });
}

/// This takes one system call, while `follow_links` takes one for each folder.
bool has_no_link(const Fd& root, const std::string& path) {
  const open_how how{O_PATH | O_CLOEXEC, 0, RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  const Fd fd(
      static_cast<int>(::syscall(__NR_openat2, root.get(), path.c_str(), &how, sizeof how)));
  return fd || errno == ENOENT;
}

}  // namespace

InsidePath InsidePath::parent() const {
  const std::size_t slash = text.rfind('/');
  return {slash == std::string::npos ? "." : text.substr(0, slash)};
}

std::string InsidePath::name() const { return text.substr(text.rfind('/') + 1); }

bool InsidePath::is_within(const InsidePath& folder) const {
  const std::size_t size = folder.text.size();
  return folder.text == "." ||
         (text.starts_with(folder.text) && (text.size() == size || text[size] == '/'));
}

bool InsidePath::is_within_any(const std::set<std::string>& paths) const {
  for (InsidePath path = *this; path.text != "."; path = path.parent()) {
    if (paths.contains(path.text)) return true;
  }
  return false;
}

InsidePath InsidePath::operator/(std::string_view child) const {
  InsidePath path;
  path.text.reserve(text.size() + 1 + child.size());
  if (text != ".") path.text.append(text).push_back('/');
  path.text += child;
  return path;
}

Workspace::Workspace(const fs::path& root) : watch_(std::make_unique<TreeWatch>()) {
  try {
    root_ = fs::canonical(root);
    root_fd_ = checked_fd(::open(root_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), "open");
  } catch (const std::system_error& error) {
    throw config_error("The workspace {} can't be used: {}. {}", root.string(),
                       error.code().message(), advice_on(root.native()));
  }
  if (!open_beneath(root_fd_, {"."}, O_PATH) && errno == ENOSYS) {
    throw config_error("This system has no openat2. tenon needs Linux 5.6 or later.");
  }
}

Workspace::~Workspace() = default;

void Workspace::require_in_place() const {
  struct stat opened {};
  struct stat named {};
  if (::fstat(root_fd_.get(), &opened) == 0 && ::stat(root_.c_str(), &named) == 0 &&
      named.st_dev == opened.st_dev && named.st_ino == opened.st_ino)
    return;
  throw tool_error(
      "The workspace {} was deleted or moved, so no tool can work. Tell the user to "
      "restore it and start tenon again.",
      root_.string());
}

void Workspace::add_root_rights(unsigned rights) const noexcept {
  struct stat status {};
  if (::fstat(root_fd_.get(), &status) == 0 && (status.st_mode & rights) != rights)
    ::chmod(root_.c_str(), status.st_mode | rights);
}

InsidePath Workspace::resolve(std::string_view path, LastLink last) const {
  if (path.size() >= PATH_MAX) {
    throw tool_error("A path can have at most {} bytes.", PATH_MAX - 1);
  }
  if (InsidePath as_given{std::string(path)};
      path == "." || (is_normalised(path) && has_no_link(root_fd_, as_given.text))) {
    return as_given;
  }
  const fs::path relative = follow_links(root_ / path, last).lexically_relative(root_);
  // A model that writes "~/x" means the home folder, not a new folder named "~".
  if (*relative.begin() == ".." || path == "~" || path.starts_with("~/")) {
    throw Refusal(fmt::format(
        "{} is outside the workspace. Only files inside it can be used, by relative paths.", path));
  }
  return {relative.string()};
}

Fd Workspace::open(const InsidePath& path, int flags) const {
  Fd fd = open_beneath(root_fd_, path, flags);
  if (!fd) throw_errno(path.text);
  return fd;
}

Fd Workspace::open_file(const InsidePath& path, int flags) const {
  const auto require_file = [&](const FileStatus& found) {
    if (found.is_file()) return;
    throw tool_error("{} is a {}, not a regular file.", path.text, kind_of(found));
  };
  // Check the kind first, because opening a device or a FIFO can have side effects.
  const auto found = status(path);
  if (!found) throw tool_error("The file {} does not exist.", path.text);
  require_file(*found);
  Fd file = open(path, flags | O_NONBLOCK | O_NOCTTY);
  require_file(status_of(file.get()));
  return file;
}

Fd Workspace::open_handle(const InsidePath& path) const { return open(path, O_PATH); }

Fd Workspace::open_folder(const InsidePath& path) const { return open(path, O_PATH | O_DIRECTORY); }

Fd Workspace::open_to_list(const InsidePath& folder) const {
  // The final "." makes the kernel check the right to search the folder, too.
  Fd fd = open_beneath(root_fd_, {folder.text + "/."}, O_RDONLY | O_DIRECTORY);
  if (!fd) throw_errno(folder.text);
  return fd;
}

void Workspace::list(const InsidePath& folder, const EntryVisitor& visit) const {
  read_folder(open_to_list(folder), visit);
}

std::string Workspace::read_link(const InsidePath& path) const {
  std::string target(PATH_MAX, '\0');
  const Fd link = open(path, O_PATH | O_NOFOLLOW);
  const ssize_t size = ::readlinkat(link.get(), "", target.data(), target.size());
  if (size < 0) throw_errno(path.text);
  return target.substr(0, static_cast<std::size_t>(size));
}

std::optional<FileStatus> Workspace::status(const InsidePath& path) const {
  const Fd fd = open_beneath(root_fd_, path, O_PATH | O_NOFOLLOW);
  if (!fd && errno != ENOENT && errno != ENOTDIR) throw_errno(path.text);
  return fd ? std::optional(status_of(fd.get())) : std::nullopt;
}

Fd Workspace::make_folders(const InsidePath& path) const {
  InsidePath made{"."};
  for (const std::string_view part : split(path.text, '/')) {
    const Fd parent = open_folder(made);
    made = made / part;
    if (::mkdirat(parent.get(), made.name().c_str(), 0777) != 0 && errno != EEXIST) {
      throw_errno(made.text);
    }
  }
  return open_folder(made);
}

std::string_view kind_of(const FileStatus& status) {
  constexpr std::array kNames = {"file", "folder", "link", "FIFO", "socket", "device"};
  return kNames.at(static_cast<std::size_t>(status.kind));
}

}  // namespace tenon
