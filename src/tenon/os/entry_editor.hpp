#pragma once

#include "tenon/os/files.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Creates, moves or removes one entry in the workspace. Its parent folder is created if it is
/// missing, and is writable while this object exists. Failures throw std::system_error or Refusal.
class EntryEditor {
 public:
  EntryEditor(const Workspace& workspace, InsidePath path);
  EntryEditor(const EntryEditor&) = delete;
  EntryEditor& operator=(const EntryEditor&) = delete;
  ~EntryEditor();

  void remove_file() const;
  void remove_folder() const;
  void make_folder() const;  ///< Only the owner has access. The same applies to a FIFO.
  void make_fifo() const;
  void make_symlink(const std::string& target) const;
  bool try_hard_link(const Fd& folder, const std::string& name) const;
  void move_to(const EntryEditor& target) const;  ///< Fails if the target exists.
  // These move the entry out of the workspace and back, also between file systems.
  void move_out(const fs::path& outside) const;
  void move_in(const fs::path& outside) const;
  bool try_set_owner(unsigned owner, unsigned group) const;

 private:
  void check(int result) const;

  InsidePath path_;
  std::string name_ = path_.name();
  Fd parent_;
  unsigned parent_mode_ = status_of(parent_.get()).mode;
};

}  // namespace tenon
