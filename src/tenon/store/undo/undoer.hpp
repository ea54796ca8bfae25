#pragma once

#include "tenon/store/undo/undo_folders.hpp"

namespace tenon {

/// Chooses a recorded task, asks if needed, and reverts it in each folder that it changed. Paths in
/// added folders are absolute. Borrows the folders.
class Undoer final : public UndoHistory {
 public:
  /// `encoding` is that of the files in a diff, or "" for UTF-8.
  Undoer(UndoFolders& folders, std::string encoding)
      : folders_(folders), encoding_(std::move(encoding)) {}

  std::optional<UndoReport> undo(const UndoRequest& request, const std::stop_token& stop) override;
  std::optional<UndoReport> redo(const std::string& session, const std::stop_token& stop) override;
  std::optional<std::string> diff(const std::string& session, const DiffSink& print,
                                  const std::stop_token& stop) override;
  std::vector<UndoableTask> tasks(const std::stop_token& stop) override;
  bool may_have_dropped(std::int64_t time) override;
  std::vector<ReplacedPath> replaced() override;
  UndoReport recover(const std::string& path, std::size_t version,
                     const std::function<bool(const std::string&)>& confirm,
                     const std::stop_token& stop) override;
  TaskChanges latest_changes() override;
  std::vector<std::string> added_folders() override;

 private:
  std::vector<UndoFolder*> stored_folders();

  UndoFolders& folders_;
  std::string encoding_;
};

}  // namespace tenon
