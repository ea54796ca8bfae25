#include "tenon/store/undo/replaced_files.hpp"

#include <algorithm>
#include <set>

#include "tenon/os/entry_editor.hpp"
#include "tenon/os/replace_file.hpp"

namespace tenon {

std::int64_t ReplacedFiles::announce(const InsidePath& path, const FileState& state) {
  Database& db = store_.database();
  db.run("INSERT INTO replaced VALUES (NULL, ?, ?, ?)",
         {path.text, state.to_text(), std::time(nullptr)});
  return db.integer("SELECT last_insert_rowid()");
}

void ReplacedFiles::withdraw(std::int64_t id) {
  if (!fs::exists(fs::symlink_status(place_of(id))))
    store_.database().run("DELETE FROM replaced WHERE id = ?", {id});
}

void ReplacedFiles::move_out(const Workspace& workspace, const InsidePath& path) {
  make_private_folders(folder_);
  const std::int64_t id =
      store_.database().integer("SELECT max(id) FROM replaced WHERE path = ?", {path.text});
  EntryEditor(workspace, path).move_out(place_of(id));
}

std::vector<ReplacedFiles::Entry> ReplacedFiles::entries(const InsidePath& scope) {
  std::vector<Entry> found;
  const auto add = [&](const Database::Rows& row) {
    const Entry entry{
        row.integer(0), {row.bytes(1)}, FileState::from_text(row.view(2)), row.integer(3)};
    if (entry.path.is_within(scope) &&
        (!entry.state.is_unstored() || fs::exists(fs::symlink_status(place_of(entry.id)))))
      found.push_back(entry);
  };
  if (scope.text == ".") {
    store_.database().run("SELECT * FROM replaced ORDER BY id DESC", {}, add);
  } else {  // '0' follows '/'.
    store_.database().run("SELECT * FROM replaced WHERE path >= ? AND path < ? ORDER BY id DESC",
                          {scope.text, scope.text + "0"}, add);
  }
  return found;
}

std::optional<ReplacedFiles::Entry> ReplacedFiles::find_moved(const InsidePath& path,
                                                              const FileState& state) {
  for (const Entry& entry : entries(path)) {
    if (entry.path.text == path.text && entry.state == state && entry.state.inode == state.inode)
      return entry;
  }
  return std::nullopt;
}

void ReplacedFiles::put_back(const Workspace& workspace, const Entry& entry) {
  const FileState& state = entry.state;
  const EntryEditor editor(workspace, entry.path);
  if (state.kind == FileState::Kind::file)
    return put_file(workspace, entry.path, store_.content(state.digest),
                    {state.mode, state.owner, state.group});
  if (workspace.status(entry.path)) editor.remove_file();
  state.is_unstored() ? editor.move_in(place_of(entry.id))
                      : editor.make_symlink(store_.content(state.digest));
}

std::vector<ReplacedFiles::Entry> ReplacedFiles::chosen(const InsidePath& scope,
                                                        std::size_t version) {
  std::map<std::string, std::size_t> versions;
  std::vector<Entry> found = entries(scope);
  std::erase_if(found, [&](const Entry& entry) { return ++versions[entry.path.text] != version; });
  std::ranges::sort(found, {}, [](const Entry& entry) { return entry.path.text; });
  return found;
}

void ReplacedFiles::announce_current(const Workspace& workspace, const Entry& entry) {
  const Observed now = observe(workspace, entry.path);
  if (!now.state.exists() || now.state == entry.state) return;
  const bool has_copy =
      now.state.kind == FileState::Kind::file || now.state.kind == FileState::Kind::link;
  if (has_copy) store_.add_content(now.state.digest, now.content);
  announce(entry.path, has_copy ? now.state : unstored_state(workspace.status(entry.path).value()));
}

void ReplacedFiles::recover(const Workspace& workspace, const Entry& entry) {
  const FileState now = observe(workspace, entry.path).state;
  if (now == entry.state) return;
  if (now.exists() && now.kind != FileState::Kind::file && now.kind != FileState::Kind::link)
    move_out(workspace, entry.path);
  put_back(workspace, entry);
}

void ReplacedFiles::clean_up_after_kill(const Workspace& workspace) {
  const auto mark = status_at(-1, recovery_mark());
  if (!mark) return;
  std::set<std::string> folders;
  for (const Entry& entry : entries({"."})) folders.insert(entry.path.parent().text);
  for (const std::string& folder : folders)
    remove_leftovers(workspace, {folder}, nanoseconds(mark->modified));
  end_recovery();
}

bool ReplacedFiles::expire() {
  const std::int64_t oldest = std::time(nullptr) - std::chrono::seconds(kKeptFor).count();
  bool has_any = false;
  store_.database().run("SELECT id FROM replaced WHERE time < ?", {oldest}, [&](auto& row) {
    remove_tree(place_of(row.integer(0)));
    has_any = true;
  });
  if (has_any) store_.database().run("DELETE FROM replaced WHERE time < ?", {oldest});
  return has_any;
}

}  // namespace tenon
