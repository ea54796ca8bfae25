#include "tenon/store/undo/database.hpp"

#include <sqlite3.h>

#include "tenon/core/make_error.hpp"

namespace tenon {

Database::Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_reset) {}

bool Database::Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW) database_.check(code);
  return code == SQLITE_ROW;
}

std::int64_t Database::Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Database::Rows::view(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (data == nullptr) return "";
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(fs::path path) : path_(std::move(path)), connection_(nullptr, sqlite3_close_v2) {
  std::error_code reported_by_sqlite;
  make_private_folders(path_.parent_path(), reported_by_sqlite);
  ensure_private_file(path_);  // SQLite gives its other files the same mode.
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(path_.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(code);
  sqlite3_busy_handler(
      opened,
      [](void* self, int tries) {
        constexpr std::chrono::milliseconds kPause{10};
        sqlite3_sleep(kPause.count());
        const bool is_stopped = static_cast<Database*>(self)->stop_.stop_requested();
        return tries < (is_stopped ? std::chrono::seconds(1) : kMaxWait) / kPause ? 1 : 0;
      },
      this);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  if (code == SQLITE_BUSY) throw_if_stopped(stop_);
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw task_error(ErrorKind::storage, "The undo store {} can't be used: {}. {}", path_.string(),
                   sqlite3_errstr(code),
                   damaged ? "Move it away to start a new one." : "Check its disk.");
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::bound(const std::string& sql, std::initializer_list<Value> values,
                              bool copies) {
  if (!statements_.contains(sql)) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    statements_.try_emplace(sql, prepared, sqlite3_finalize);
  }
  sqlite3_stmt* statement = statements_.at(sql).get();
  int index = 0;
  for (const Value& value : values) {
    const auto* bytes = std::get_if<std::string_view>(&value);
    check(bytes == nullptr
              ? sqlite3_bind_int64(statement, ++index, std::get<std::int64_t>(value))
              : sqlite3_bind_blob64(statement, ++index, bytes->empty() ? "" : bytes->data(),
                                    bytes->size(), copies ? SQLITE_TRANSIENT : SQLITE_STATIC));
  }
  return statement;
}

Database::Rows Database::query(const std::string& sql, std::initializer_list<Value> values) {
  return {*this, bound(sql, values, true)};
}

void Database::run(const std::string& sql, std::initializer_list<Value> values,
                   const std::function<void(const Rows&)>& visit) {
  for (Rows rows(*this, bound(sql, values, false)); rows.next();) {
    if (visit) visit(rows);
  }
}

std::int64_t Database::integer(const std::string& sql, std::initializer_list<Value> values) {
  std::optional<std::int64_t> first;
  run(sql, values, [&](const Rows& row) { first = first.value_or(row.integer(0)); });
  return first.value_or(0);
}

void Database::transact(const std::stop_token& stop, Durability durability,
                        const std::function<void()>& work) {
  run_script(durability == Durability::on_disk ? "PRAGMA synchronous = FULL"
                                               : "PRAGMA synchronous = NORMAL");
  stop_ = stop;
  try {
    run("BEGIN IMMEDIATE");
    work();
    run("COMMIT");
    stop_ = {};
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    stop_ = {};
    throw;
  }
}

}  // namespace tenon
