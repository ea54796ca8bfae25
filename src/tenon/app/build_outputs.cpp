#include "tenon/app/build_outputs.hpp"

#include <algorithm>
#include <array>

#include "tenon/app/check_files.hpp"

namespace tenon {
namespace {

/// Programs, objects, archives, Java classes and WebAssembly.
bool is_compiled(UndoStore& store, const FileState& state) {
  constexpr std::array<std::string_view, 4> kMarks = {
      "\177ELF", "!<arch>", "\xca\xfe\xba\xbe", {"\0asm", 4}};
  if (state.kind != FileState::Kind::file) return state.kind == FileState::Kind::unstored_file;
  const std::string content = store.content(state.digest);
  return std::ranges::any_of(kMarks,
                             [&](std::string_view mark) { return content.starts_with(mark); });
}

}  // namespace

bool is_build_output(UndoStore& store, const Change& change) {
  if (change.origin != Origin::file_tool && is_in_output_folder(change.path.text)) return true;
  return is_compiled(store, change.before) &&
         (!change.after.exists() || is_compiled(store, change.after));
}

void mark_outdated(const Workspace& tree, const InsidePath& path) {
  constexpr std::time_t kYear2000 = 946'684'800;  // A ZIP file can't hold a time before 1980.
  const std::optional<FileStatus> status = status_if_reachable(tree, path);
  if (status && status->is_file()) set_modified_time(tree.open_file(path).get(), kYear2000);
}

}  // namespace tenon
