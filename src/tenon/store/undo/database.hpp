// A small SQLite wrapper for undo. Failures throw Error of kind `storage`. Not thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tenon/os/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace tenon {

enum class Durability {
  on_disk,  ///< This and all earlier transactions are on disk when it ends.
  relaxed,  ///< A power failure may roll back the whole transaction.
};

class Database {
 public:
  /// Bytes are bound as blobs: file names need not be UTF-8.
  using Value = std::variant<std::int64_t, std::string_view>;

  /// A running statement. The same statement can't run again while this object exists.
  class Rows {
   public:
    Rows(const Database& database, sqlite3_stmt* statement);

    /// Moves to the next row, starting with the first. Returns false at the end.
    bool next();
    std::int64_t integer(int column) const;
    std::string_view view(int column) const;  ///< Valid until `next`.
    std::string bytes(int column) const { return std::string(view(column)); }

   private:
    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  /// Creates the file if it is missing, for its owner only.
  explicit Database(fs::path path);

  void run_script(const std::string& sql);

  Rows query(const std::string& sql, std::initializer_list<Value> values = {});

  /// `visit` may run other statements, but not this one.
  void run(const std::string& sql, std::initializer_list<Value> values = {},
           const std::function<void(const Rows&)>& visit = {});

  /// Returns the first column of the first row, or 0 if there is no row.
  std::int64_t integer(const std::string& sql, std::initializer_list<Value> values = {});

  /// Runs `work` in a write transaction. It waits for other writers until `stop` is requested, but
  /// at least one second and at most kMaxWait.
  void transact(const std::stop_token& stop, Durability durability,
                const std::function<void()>& work);

  static constexpr std::chrono::minutes kMaxWait{10};

 private:
  void check(int code) const;
  sqlite3_stmt* bound(const std::string& sql, std::initializer_list<Value> values, bool copies);

  fs::path path_;
  std::stop_token stop_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace tenon
