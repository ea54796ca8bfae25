#include "tenon/store/undo/database.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "tenon/core/error.hpp"

namespace tenon {

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (data == nullptr) return "";
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(fs::path path) : path_(std::move(path)), connection_(nullptr, sqlite3_close_v2) {
  std::error_code left_to_sqlite;
  make_private_folders(path_.parent_path(), left_to_sqlite);
  ::mknod(path_.c_str(), S_IFREG | 0600, 0);  // SQLite gives its other files the same mode.
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path_.c_str(), &opened);
  connection_.reset(opened);
  check(code);
  sqlite3_busy_handler(
      opened,
      [](void* self, int tries) {
        constexpr std::chrono::milliseconds kPause{10};
        sqlite3_sleep(kPause.count());
        const bool waits =
            !static_cast<Database*>(self)->stop_.stop_requested() && tries < kMaxWait / kPause;
        return waits ? 1 : 0;
      },
      this);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  if (code == SQLITE_BUSY) throw_if_stopped(stop_);
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw Error(
      ErrorKind::storage,
      fmt::format("The undo store {} can't be used: {}. {}", path_.string(), sqlite3_errstr(code),
                  damaged ? "Move it away to start a new one." : "Check its disk."));
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const std::string& sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& visit) {
  if (!statements_.contains(sql)) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    statements_.try_emplace(sql, prepared, sqlite3_finalize);
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> active(statements_.at(sql).get(),
                                                                     sqlite3_reset);
  int index = 0;
  for (const Value& value : values) {
    const auto* bytes = std::get_if<std::string_view>(&value);
    check(bytes == nullptr
              ? sqlite3_bind_int64(active.get(), ++index, std::get<std::int64_t>(value))
              : sqlite3_bind_blob64(active.get(), ++index, bytes->empty() ? "" : bytes->data(),
                                    bytes->size(), nullptr));
  }
  int code = SQLITE_ROW;
  while ((code = sqlite3_step(active.get())) == SQLITE_ROW) {
    if (visit) visit(Row(active.get()));
  }
  check(code);
}

std::int64_t Database::integer(const std::string& sql, std::initializer_list<Value> values) {
  std::optional<std::int64_t> first;
  run(sql, values, [&](const Row& row) { first = first.value_or(row.integer(0)); });
  return first.value_or(0);
}

void Database::transact(const std::stop_token& stop, const std::function<void()>& work) {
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
