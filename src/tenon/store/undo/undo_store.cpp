#include "tenon/store/undo/undo_store.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <array>

#include "tenon/core/make_error.hpp"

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

// The entry at index N changes version N into N + 1.
constexpr std::array<const char*, kUndoVersion> kMigrations = {
    kSchema,
    "ALTER TABLE tasks ADD COLUMN task_id BLOB NOT NULL DEFAULT x''; PRAGMA user_version = 2;"};

Change read_change(const Database::Rows& row) {
  return {{row.bytes(0)},
          FileState::from_text(row.bytes(1)),
          FileState::from_text(row.bytes(2)),
          row.integer(3) != 0};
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

std::int64_t UndoStore::add_task(const TaskLabel& label) {
  db_.run("INSERT INTO tasks VALUES (NULL, ?, ?, 0, ?)", {label.session, label.goal, label.id});
  return db_.integer("SELECT last_insert_rowid()");
}

bool UndoStore::is_open_task(std::int64_t task) {
  return db_.integer("SELECT 1 FROM tasks WHERE id = ? AND standing = 0", {task}) != 0;
}

void UndoStore::add_change(std::int64_t task, const Change& change) {
  db_.run("DELETE FROM tasks WHERE standing = 2");
  db_.run("UPDATE tasks SET standing = 0 WHERE standing = 1");
  Change whole = change;
  db_.run("SELECT path, before, after, shared FROM changes WHERE task = ? AND path = ?",
          {task, change.path.text}, [&](const Database::Rows& row) {
            const Change earlier = read_change(row);
            whole.before = earlier.before;
            whole.shared = change.shared || earlier.shared || earlier.after != change.before;
          });
  if (whole.before.is_same(whole.after) && !whole.shared) {
    return db_.run("DELETE FROM changes WHERE task = ? AND path = ?", {task, change.path.text});
  }
  db_.run("REPLACE INTO changes VALUES (?, ?, ?, ?, ?)",
          {task, change.path.text, whole.before.to_text(), whole.after.to_text(),
           whole.shared ? 1 : 0});
}

std::vector<Change> UndoStore::changes(std::int64_t task) {
  std::vector<Change> found;
  db_.run("SELECT path, before, after, shared FROM changes WHERE task = ? ORDER BY path", {task},
          [&](const Database::Rows& row) { found.push_back(read_change(row)); });
  return found;
}

std::optional<StoredTask> UndoStore::first_task(const std::string& condition_and_order) {
  std::optional<StoredTask> task;
  db_.run(
      fmt::format(
          "SELECT * FROM tasks WHERE EXISTS (SELECT 1 FROM changes WHERE task = id) AND {} LIMIT 1",
          condition_and_order),
      {}, [&](const Database::Rows& row) {
        task = {row.integer(0), row.bytes(1), row.bytes(2),
                static_cast<StoredTask::Status>(row.integer(3))};
      });
  return task;
}

std::optional<StoredTask> UndoStore::task_to_undo() {
  return first_task("standing != 2 ORDER BY id DESC");
}

std::optional<StoredTask> UndoStore::task_to_redo() {
  return first_task("standing != 0 ORDER BY id");
}

void UndoStore::set_status(std::int64_t task, StoredTask::Status status) {
  db_.run("UPDATE tasks SET standing = ? WHERE id = ?", {static_cast<std::int64_t>(status), task});
}

void UndoStore::open_action(const OpenAction& action) {
  db_.run("INSERT INTO actions VALUES (?, ?, ?, ?)",
          {action.owner, action.task, action.scope.text, action.started});
}

void UndoStore::close_actions(const std::string& owner) {
  db_.run("DELETE FROM actions WHERE owner = ?", {owner});
}

std::vector<OpenAction> UndoStore::open_actions() {
  std::vector<OpenAction> actions;
  db_.run("SELECT * FROM actions ORDER BY started", {}, [&](const Database::Rows& row) {
    actions.push_back({row.bytes(0), row.integer(1), {row.bytes(2)}, row.integer(3)});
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

void UndoStore::drop_unused() {
  db_.run_script(R"(
    DELETE FROM changes WHERE task NOT IN (SELECT id FROM tasks);
    DELETE FROM contents WHERE digest NOT IN (SELECT substr(state, 1, 32) FROM files
      UNION SELECT substr(before, 1, 32) FROM changes UNION SELECT substr(after, 1, 32) FROM changes);
    PRAGMA incremental_vacuum;)");
}

void UndoStore::prune() {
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
