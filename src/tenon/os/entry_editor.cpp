#include "tenon/os/entry_editor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace tenon {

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

}  // namespace tenon
