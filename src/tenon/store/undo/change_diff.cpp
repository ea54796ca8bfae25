#include "tenon/store/undo/change_diff.hpp"

#include <fmt/format.h>

#include "tenon/core/diff.hpp"

namespace tenon {
namespace {

std::string describe_state(UndoStore& store, const FileState& state) {
  if (state.kind == FileState::Kind::link) return "link to " + store.content(state.digest);
  if (state.is_unstored()) return "something that undo has no copy of";
  const char* plain = state.kind == FileState::Kind::fifo ? "FIFO" : "file";
  return fmt::format("{}, mode {:o}", state.kind == FileState::Kind::folder ? "folder" : plain,
                     state.mode);
}

std::string headline(UndoStore& store, const Change& change) {
  if (!change.before.exists()) return "new " + describe_state(store, change.after);
  const std::string before = describe_state(store, change.before);
  if (!change.after.exists()) return "deleted " + before;
  if (change.before == change.after && !change.shared) return "its hard links changed";
  const std::string after = describe_state(store, change.after);
  return before == after ? "changed" : fmt::format("was {}; is {}", before, after);
}

}  // namespace

std::string change_diff(UndoStore& store, const Change& change) {
  const std::string& path = change.path.text;
  std::string text = fmt::format("# {}: {}{}\n", path, headline(store, change),
                                 change.shared ? " (with changes by someone else)" : "");
  if (change.before.is_unstored() || change.after.is_unstored()) return text;
  const auto content = [&](const FileState& state) {
    return state.kind == FileState::Kind::file ? store.content(state.digest) : "";
  };
  const std::string before = content(change.before);
  const std::string after = content(change.after);
  if (before == after) return text;
  if (before.find('\0') != std::string::npos || after.find('\0') != std::string::npos) {
    return text + "# Its content is binary.\n";
  }
  const auto label = [&](const FileState& state, const char* side) {
    return state.kind == FileState::Kind::file ? side + path : "/dev/null";
  };
  return fmt::format("{}--- {}\n+++ {}\n{}", text, label(change.before, "a/"),
                     label(change.after, "b/"), diff_hunks(before, after, SIZE_MAX));
}

}  // namespace tenon
