#include "tenon/os/entry_editor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "tenon/core/scope_exit.hpp"

namespace tenon {
namespace {

/// A kill leaves the source complete, or else the target.
void move_entry(const fs::path& from, const fs::path& to) {
  const fs::file_status status = fs::symlink_status(from);
  const bool is_folder = fs::is_directory(status);
  if (is_folder)
    fs::permissions(from, fs::perms::owner_all, fs::perm_options::add);  // For its `..`.
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) != 0) {
    if (errno != EXDEV && errno != EINVAL) throw_errno("Cannot move it");
    const fs::path partial = to.parent_path() / (".tenon-" + random_hex(12));
    const ScopeExit clean_up([&] { remove_tree(partial); });
    fs::copy(from, partial, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    if (fs::is_regular_file(status)) fs::last_write_time(partial, fs::last_write_time(from));
    fs::rename(partial, to);
    remove_tree(from);
  }
  if (is_folder) fs::permissions(to, status.permissions());
}

}  // namespace

EntryEditor::EntryEditor(const Workspace& workspace, InsidePath path)
    : path_(std::move(path)), parent_(workspace.make_folders(path_.parent())) {
  if ((parent_mode_ & S_IRWXU) != S_IRWXU) change_mode(parent_, parent_mode_ | S_IRWXU, path_.text);
}

EntryEditor::~EntryEditor() {
  if ((parent_mode_ & S_IRWXU) != S_IRWXU) ::chmod(proc_path(parent_).c_str(), parent_mode_);
}

void EntryEditor::check(int result) const {
  if (result != 0) throw_errno(path_.text);
}

void EntryEditor::remove_file() const { check(::unlinkat(parent_.get(), name_.c_str(), 0)); }

void EntryEditor::remove_folder() const {
  check(::unlinkat(parent_.get(), name_.c_str(), AT_REMOVEDIR));
}

void EntryEditor::make_folder() const { check(::mkdirat(parent_.get(), name_.c_str(), 0700)); }

void EntryEditor::make_fifo() const { check(::mkfifoat(parent_.get(), name_.c_str(), 0600)); }

void EntryEditor::make_symlink(const std::string& target) const {
  check(::symlinkat(target.c_str(), parent_.get(), name_.c_str()));
}

bool EntryEditor::try_hard_link(const Fd& folder, const std::string& name) const {
  return ::linkat(folder.get(), name.c_str(), parent_.get(), name_.c_str(), 0) == 0;
}

void EntryEditor::move_to(const EntryEditor& target) const {
  check(::renameat2(parent_.get(), name_.c_str(), target.parent_.get(), target.name_.c_str(),
                    RENAME_NOREPLACE));
}

bool EntryEditor::try_set_owner(unsigned owner, unsigned group) const {
  return ::fchownat(parent_.get(), name_.c_str(), owner, group, AT_SYMLINK_NOFOLLOW) == 0;
}

void EntryEditor::move_out(const fs::path& outside) const {
  move_entry(fs::path(proc_path(parent_)) / name_, outside);
}

void EntryEditor::move_in(const fs::path& outside) const {
  move_entry(outside, fs::path(proc_path(parent_)) / name_);
}

}  // namespace tenon
