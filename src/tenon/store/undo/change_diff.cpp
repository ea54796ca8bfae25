#include "tenon/store/undo/change_diff.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/diff.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/store/undo/uncopied.hpp"

namespace tenon {
namespace {

std::string describe_state(UndoStore& store, const FileState& state) {
  if (state.kind == FileState::Kind::link) return "link to " + store.content(state.digest);
  if (state.is_unstored())
    return fmt::format("{} that undo has no copy of",
                       state.kind == FileState::Kind::unstored_file ? "file" : "folder");
  const char* plain = state.kind == FileState::Kind::fifo ? "FIFO" : "file";
  return fmt::format("{}, mode {:o}", state.kind == FileState::Kind::folder ? "folder" : plain,
                     state.mode);
}

std::string headline(UndoStore& store, const Change& change) {
  if (!change.before.exists()) return "new " + describe_state(store, change.after);
  const std::string before = describe_state(store, change.before);
  if (!change.after.exists()) return "deleted " + before;
  if (change.before.is_unstored() && change.after.is_unstored())
    return "changed; undo has no copy of it";
  if (change.before == change.after && !change.shared) return "its hard links changed";
  const std::string after = describe_state(store, change.after);
  return before == after ? "changed" : fmt::format("was {}; is {}", before, after);
}

/// Bytes that are UTF-8 by name, or are not valid in their encoding, stay as they are.
std::string decoded(std::string bytes, std::string_view declared) {
  const Encoding encoding = encoding_of(bytes, declared);
  if (encoding.name == Encoding().name) return bytes;
  Decoder decoder(encoding);
  std::string text = decoder.decode(std::string_view(bytes).substr(encoding.bom.size()), true);
  return decoder.clean() ? text : bytes;
}

std::string change_diff(UndoStore& store, const Change& change, std::string_view encoding) {
  const std::string& path = change.path.text;
  std::string text = fmt::format("# {}: {}{}\n", path, headline(store, change),
                                 change.shared ? " (with changes by someone else)" : "");
  if (change.before.is_unstored() || change.after.is_unstored()) return text;
  const auto content = [&](const FileState& state) {
    return state.kind == FileState::Kind::file ? store.content(state.digest) : "";
  };
  if (change.before.digest == change.after.digest && change.before.kind == change.after.kind)
    return text;
  const std::string before = decoded(content(change.before), encoding);
  const std::string after = decoded(content(change.after), encoding);
  if (before == after) return before.empty() ? text : text + "# Only its encoding changed.\n";
  if (before.find('\0') != std::string::npos || after.find('\0') != std::string::npos) {
    return text + "# Its content is binary.\n";
  }
  if (!is_valid_utf8(before) || !is_valid_utf8(after))
    text += "# It is not valid UTF-8. --encoding can name its encoding, such as GBK.\n";
  const auto label = [&](const FileState& state, const char* side) {
    return state.kind == FileState::Kind::file ? side + path : "/dev/null";
  };
  return fmt::format("{}--- {}\n+++ {}\n{}", text, label(change.before, "a/"),
                     label(change.after, "b/"), diff_hunks(before, after, SIZE_MAX));
}

}  // namespace

std::vector<std::string> summarised(std::vector<Change> changes, std::size_t most,
                                    const std::function<std::string(const Change&)>& line) {
  std::ranges::stable_sort(changes, {}, [](const Change& change) {
    return change.uncopied_folder.empty() ? 0 : 1 + std::ranges::count(change.path.text, '/');
  });
  std::vector<std::string> lines;
  std::map<std::string, std::size_t> counts;
  for (const Change& change : changes) {
    if (change.uncopied_folder.empty() || ++counts[change.uncopied_folder] <= most)
      lines.push_back(line(change));
  }
  for (const auto& [folder, count] : counts) {
    if (count > most)
      lines.push_back(fmt::format("{} in {}", count_of(count - most, "more path"), folder));
  }
  return lines;
}

void print_changes(UndoStore& store, const std::vector<Change>& changes, std::string_view encoding,
                   const DiffSink& print, const std::stop_token& stop) {
  constexpr std::size_t kMaxInFolder = 20;
  std::vector<Change> uncopied;
  std::size_t caches = 0;
  for (const Change& change : changes) {
    throw_if_stopped(stop);
    if (!change.uncopied_folder.empty() && !is_cache(change.path)) {
      uncopied.push_back(change);
    } else if (is_cache(change.path) &&
               (change.before.is_unstored() || change.after.is_unstored())) {
      ++caches;
    } else {
      print(change_diff(store, change, encoding));
    }
  }
  const auto describe = [&](const Change& change) {
    return change.path.text + ": " + headline(store, change);
  };
  for (const std::string& line : summarised(uncopied, kMaxInFolder, describe))
    print("# " + line + "\n");
  if (caches > 0) print(fmt::format("# {} created or deleted\n", count_of(caches, "cache folder")));
}

}  // namespace tenon
