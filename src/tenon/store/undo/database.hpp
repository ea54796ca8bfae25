// SQLite, as far as undo needs it. Failures throw Error of kind `storage`. Not thread-safe.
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

class Database {
 public:
  /// Bytes are bound as blobs: file names need not be UTF-8.
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t integer(int column) const;
    std::string bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Creates the file if need be, for its owner alone.
  explicit Database(fs::path path);

  void run_script(const std::string& sql);

  /// `visit` may run other statements, but not this one.
  void run(const std::string& sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& visit = {});

  /// The first column of the first row; 0 if there is none.
  std::int64_t integer(const std::string& sql, std::initializer_list<Value> values = {});

  /// Runs `work` with other writers shut out, and keeps all of it or none. Waits for them until
  /// `stop`, or at most kMaxWait.
  void transact(const std::stop_token& stop, const std::function<void()>& work);

  static constexpr std::chrono::minutes kMaxWait{10};

 private:
  void check(int code) const;

  fs::path path_;
  std::stop_token stop_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace tenon
