#include "tenon/store/undo/undo_store.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/store/undo/uncopied.hpp"

namespace tenon {
namespace {

constexpr std::int64_t kUndoVersion = 2;

// Version 1, which the migrations below bring up to date.
// The column `standing` holds a StoredTask::Status. A state's text starts with its digest, of 32
// digits.
constexpr const char* kSchema = R"(
  CREATE TABLE contents (digest BLOB PRIMARY KEY, zstd BLOB NOT NULL);
  CREATE TABLE files (path BLOB PRIMARY KEY, state BLOB NOT NULL, stamp BLOB NOT NULL) WITHOUT ROWID;
  CREATE TABLE tasks (id INTEGER PRIMARY KEY AUTOINCREMENT, session BLOB, goal BLOB, standing INTEGER);
  CREATE TABLE changes (task INTEGER, path BLOB, before BLOB, after BLOB, shared INTEGER,
                        PRIMARY KEY (task, path)) WITHOUT ROWID;
  CREATE TABLE actions (owner BLOB, task INTEGER, scope BLOB, started INTEGER);
  CREATE TABLE notes (session BLOB, text BLOB);
  PRAGMA user_version = 1;)";

constexpr const char* kToVersion2 = R"(
ALTER TABLE tasks ADD COLUMN task_id BLOB NOT NULL DEFAULT x'';
ALTER TABLE tasks ADD COLUMN started INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN ended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN origin INTEGER NOT NULL DEFAULT 1;
ALTER TABLE changes ADD COLUMN uncopied_folder BLOB NOT NULL DEFAULT x'';
ALTER TABLE changes ADD COLUMN pending INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN command BLOB NOT NULL DEFAULT x'';
CREATE TABLE command_times (started INTEGER PRIMARY KEY, ended INTEGER);
CREATE TABLE replaced (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, state BLOB, time INTEGER);
CREATE INDEX replaced_by_path ON replaced (path);
CREATE INDEX uncopied_folders ON files (path) WHERE substr(state, 1, 4) = x'2d204420';
CREATE TABLE flags (name TEXT PRIMARY KEY);
PRAGMA user_version = 2;)";

// The entry at index N changes version N into N + 1.
constexpr std::array<const char*, kUndoVersion> kMigrations = {kSchema, kToVersion2};

Change read_change(const Database::Rows& row) {
  return {
      {row.bytes(1)},      FileState::from_text(row.view(2)),   FileState::from_text(row.view(3)),
      row.integer(4) != 0, static_cast<Origin>(row.integer(5)), row.bytes(6),
      row.integer(7) != 0};
}

}  // namespace

UndoStore::UndoStore(const fs::path& file) : db_(file) {
  if (db_.integer("PRAGMA user_version") < kUndoVersion) {
    // Switching to WAL does not wait for other processes, so they take turns at it.
    const Fd lock = wait_for_lock(file.string() + ".lock");
    db_.run_script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    transact({}, Durability::on_disk, [this] {
      for (auto version = db_.integer("PRAGMA user_version"); version < kUndoVersion; ++version)
        db_.run_script(kMigrations.at(static_cast<std::size_t>(version)));
    });
  }
  if (db_.integer("PRAGMA user_version") > kUndoVersion) {
    throw task_error(ErrorKind::storage, "A newer version of tenon wrote {}. Update tenon.",
                     file.string());
  }
}

void UndoStore::add_content(const std::string& digest, std::string_view content) {
  if (db_.integer("SELECT 1 FROM contents WHERE digest = ?", {digest}) != 0) return;
  std::string packed(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  db_.run("INSERT INTO contents VALUES (?, ?)", {digest, std::string_view(packed).substr(0, size)});
}

std::string UndoStore::content(const std::string& digest) {
  std::string packed;
  db_.run("SELECT zstd FROM contents WHERE digest = ?", {digest},
          [&](auto& row) { packed = row.bytes(0); });
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  std::string content(size <= FileState::kMaxFileBytes ? size : 0, '\0');
  if (ZSTD_decompress(content.data(), content.size(), packed.data(), packed.size()) != size ||
      content_digest(content) != digest) {
    throw Error(ErrorKind::storage, "its stored copy is damaged");
  }
  return content;
}

IndexReader UndoStore::read_index(const InsidePath& scope) {
  if (scope.text == ".") return IndexReader(db_.query("SELECT * FROM files ORDER BY path"));
  return IndexReader(
      db_.query(R"(SELECT * FROM files WHERE path = ? UNION ALL
                                  SELECT * FROM files WHERE path > ? AND path < ? ORDER BY path)",
                {scope.text, scope.text + "/", scope.text + "0"}));  // '0' follows '/'.
}

FileState UndoStore::exchange_index(const InsidePath& path, const IndexEntry& entry) {
  std::string state = FileState().to_text();
  std::string stamp;
  db_.run("SELECT state, stamp FROM files WHERE path = ?", {path.text}, [&](auto& row) {
    state = row.bytes(0);
    stamp = row.bytes(1);
  });
  const std::string wanted = entry.state.to_text();
  if (!entry.state.exists()) {
    db_.run("DELETE FROM files WHERE path = ?", {path.text});
  } else if (wanted != state || entry.stamp != stamp) {
    db_.run("REPLACE INTO files VALUES (?, ?, ?)", {path.text, wanted, entry.stamp});
  }
  may_have_unused_ = may_have_unused_ || wanted != state;
  return FileState::from_text(state);
}

std::vector<InsidePath> UndoStore::uncopied_folders() {
  std::vector<InsidePath> folders;
  // The bytes are "- D ". Only with the same literal does SQLite use the partial index.
  db_.run("SELECT path FROM files WHERE substr(state, 1, 4) = x'2d204420' ORDER BY path", {},
          [&](auto& row) { folders.push_back({row.bytes(0)}); });
  return folders;
}

void UndoStore::set_overgrown(bool is_overgrown) {
  if (is_overgrown == this->is_overgrown()) return;
  db_.run(is_overgrown ? "INSERT INTO flags VALUES ('overgrown')"
                       : "DELETE FROM flags WHERE name = 'overgrown'");
}

std::int64_t UndoStore::add_task(const TaskLabel& label, std::int64_t time) {
  const std::int64_t begun =
      label.id.empty()
          ? 0
          : db_.integer("SELECT id FROM tasks WHERE task_id = ? AND standing = 0", {label.id});
  if (begun != 0) {
    db_.run("UPDATE tasks SET goal = ? WHERE id = ?", {label.goal, begun});
    return begun;
  }
  db_.run("INSERT INTO tasks VALUES (NULL, ?, ?, 0, ?, ?, 0, 0)",
          {label.session, label.goal, label.id, time});
  return db_.integer("SELECT last_insert_rowid()");
}

void UndoStore::set_end(std::int64_t task, std::int64_t time) {
  db_.run("UPDATE tasks SET ended = ? WHERE id = ?", {time, task});
}

bool UndoStore::is_open_task(std::int64_t task) {
  return db_.integer("SELECT 1 FROM tasks WHERE id = ? AND standing = 0", {task}) != 0;
}

void UndoStore::forget_redo() {
  if (db_.integer("SELECT 1 FROM tasks WHERE standing = 2") != 0) {
    db_.run(
        "DELETE FROM changes WHERE NOT pending AND task IN (SELECT id FROM tasks WHERE standing = "
        "2)");
    db_.run("UPDATE tasks SET standing = 3 WHERE standing = 2");
  }
  db_.run("UPDATE tasks SET standing = 0 WHERE standing = 1");
}

void UndoStore::add_change(std::int64_t task, const Change& change) {
  if (!is_cache_change(change)) forget_redo();  // People run the tests between undo and redo.
  Change whole = change;
  db_.run("SELECT * FROM changes WHERE task = ? AND path = ?", {task, change.path.text},
          [&](const Database::Rows& row) {
            const Change earlier = read_change(row);
            whole.before = earlier.before;
            whole.origin = std::max(change.origin, earlier.origin);
            whole.shared = change.shared || earlier.shared || earlier.after != change.before;
          });
  if (whole.before.is_same(whole.after) && !whole.shared) {
    return db_.run("DELETE FROM changes WHERE task = ? AND path = ?", {task, change.path.text});
  }
  db_.run("REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
          {task, change.path.text, whole.before.to_text(), whole.after.to_text(),
           whole.shared ? 1 : 0, static_cast<std::int64_t>(whole.origin), whole.uncopied_folder});
}

std::vector<Change> UndoStore::changes(std::int64_t task) {
  std::vector<Change> found;
  db_.run("SELECT * FROM changes WHERE task = ? ORDER BY path", {task},
          [&](const Database::Rows& row) { found.push_back(read_change(row)); });
  return found;
}

std::vector<StoredTask> UndoStore::tasks_where(const std::string& condition_and_order,
                                               std::initializer_list<Database::Value> values) {
  std::vector<StoredTask> tasks;
  db_.run("SELECT * FROM tasks WHERE " + condition_and_order, values,
          [&](const Database::Rows& row) {
            tasks.push_back({row.integer(0), row.bytes(1), row.bytes(2),
                             static_cast<StoredTask::Status>(row.integer(3)), row.integer(5),
                             row.integer(6), row.integer(7), row.bytes(4)});
          });
  return tasks;
}

std::vector<StoredTask> UndoStore::tasks_to_undo(const std::string& session) {
  return tasks_where(R"(EXISTS (SELECT 1 FROM changes WHERE task = id AND (standing < 2 OR pending))
    ORDER BY length(?1) > 0 AND session = ?1 DESC, standing = 1 DESC, id DESC)",
                     {session});
}

std::optional<StoredTask> UndoStore::task_to_redo(const std::string& session) {
  const std::vector<StoredTask> tasks = tasks_where(R"(standing IN (1, 2)
    AND EXISTS (SELECT 1 FROM changes WHERE task = id AND (standing = 1 OR NOT pending))
    ORDER BY length(?1) > 0 AND session = ?1 DESC, restored DESC, id)",
                                                    {session});
  return tasks.empty() ? std::nullopt : std::optional(tasks.front());
}

bool UndoStore::has_changes_within(const InsidePath& path) {
  // '0' follows '/'.
  return db_.integer("SELECT 1 FROM changes WHERE path = ? OR (path > ? AND path < ?)",
                     {path.text, path.text + "/", path.text + "0"}) != 0;
}

void UndoStore::begin_restore(std::int64_t task, std::int64_t time) {
  db_.run("UPDATE tasks SET standing = 1, restored = ? WHERE id = ?", {time, task});
}

void UndoStore::set_pending(std::int64_t task, const InsidePath& path, bool is_pending) {
  db_.run("UPDATE changes SET pending = ? WHERE task = ? AND path = ?",
          {is_pending ? 1 : 0, task, path.text});
}

void UndoStore::clear_pending_after(std::int64_t task, const InsidePath& path) {
  db_.run(
      "UPDATE changes SET pending = 0 WHERE task IN (SELECT id FROM tasks WHERE id > ?) AND path = "
      "?",
      {task, path.text});
}

void UndoStore::add_command_time(std::int64_t started, std::int64_t ended) {
  db_.run("REPLACE INTO command_times VALUES (?, ?)", {started, ended});
}

bool UndoStore::was_in_command(std::int64_t time) {
  // Commands of different sessions can overlap, so the latest start is not enough.
  return db_.integer(
             "SELECT max(ended) >= ?1 FROM (SELECT ended FROM command_times WHERE started <= ?1 "
             "ORDER BY started DESC LIMIT 16)",
             {time}) != 0;
}

void UndoStore::set_status(std::int64_t task, StoredTask::Status status) {
  db_.run("UPDATE tasks SET standing = ? WHERE id = ?", {static_cast<std::int64_t>(status), task});
}

void UndoStore::open_action(const OpenAction& action) {
  db_.run("INSERT INTO actions VALUES (?, ?, ?, ?, ?)",
          {action.owner, action.task, action.scope.text, action.started, action.command});
}

void UndoStore::close_actions(const std::string& owner) {
  db_.run("DELETE FROM actions WHERE owner = ?", {owner});
}

std::vector<OpenAction> UndoStore::open_actions() {
  std::vector<OpenAction> actions;
  db_.run("SELECT * FROM actions ORDER BY started", {}, [&](const Database::Rows& row) {
    actions.push_back({row.bytes(0), row.integer(1), {row.bytes(2)}, row.integer(3), row.bytes(4)});
  });
  return actions;
}

void UndoStore::add_note(const std::string& session, const std::string& text) {
  if (!session.empty()) db_.run("INSERT INTO notes VALUES (?, ?)", {session, text});
}

std::vector<std::string> UndoStore::take_notes(const std::string& session) {
  std::vector<std::string> notes;
  db_.run("SELECT text FROM notes WHERE session = ? ORDER BY rowid", {session},
          [&](const Database::Rows& row) { notes.push_back(row.bytes(0)); });
  if (!notes.empty()) db_.run("DELETE FROM notes WHERE session = ?", {session});
  return notes;
}

void UndoStore::hand_over(const std::string& session, const std::string& copy, bool with_notes) {
  db_.run("UPDATE tasks SET session = ? WHERE session = ?", {copy, session});
  if (with_notes)
    db_.run("INSERT INTO notes SELECT ?, text FROM notes WHERE session = ?", {copy, session});
}

bool UndoStore::may_have_dropped(std::int64_t time) {
  return db_.integer("SELECT count(*) >= ? AND min(started) > ? FROM tasks", {kMaxTasks, time}) !=
         0;
}

void UndoStore::drop_unused() {
  db_.run_script(R"(
    DELETE FROM changes WHERE task NOT IN (SELECT id FROM tasks);
    DELETE FROM contents WHERE digest NOT IN (SELECT substr(state, 1, 32) FROM files
      UNION SELECT substr(before, 1, 32) FROM changes UNION SELECT substr(after, 1, 32) FROM changes
      UNION SELECT substr(state, 1, 32) FROM replaced);
    PRAGMA incremental_vacuum;)");
}

void UndoStore::clear() {
  db_.run_script("DELETE FROM tasks; DELETE FROM files; DELETE FROM flags");
  drop_unused();
}

void UndoStore::prune(bool may_have_unused) {
  constexpr std::int64_t kMaxCommandTimes = 20'000;
  may_have_unused_ = may_have_unused_ || may_have_unused;
  db_.run(
      "DELETE FROM command_times WHERE started < (SELECT started FROM command_times ORDER BY "
      "started DESC LIMIT 1 OFFSET ?)",
      {kMaxCommandTimes});
  const auto keep_latest = [this](std::int64_t count) {
    db_.run(R"(DELETE FROM tasks WHERE id NOT IN (SELECT task FROM actions) AND id NOT IN
               (SELECT DISTINCT task FROM changes JOIN tasks ON task = id ORDER BY task DESC LIMIT ?))",
            {count});
    // This reads the whole index, so skip it after a task that changed nothing.
    if (std::exchange(may_have_unused_, false) || count < kMaxTasks) drop_unused();
    return db_.integer("PRAGMA page_count") * db_.integer("PRAGMA page_size");
  };
  std::int64_t count = kMaxTasks;
  while (keep_latest(count) > kMaxBytes && count > 1) count = count * 3 / 4;
  db_.run("DELETE FROM notes WHERE rowid <= (SELECT max(rowid) FROM notes) - ?", {kMaxTasks * 10});
}

}  // namespace tenon
