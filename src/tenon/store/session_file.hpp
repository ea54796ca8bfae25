#pragma once

#include <future>
#include <optional>
#include <string>

#include "tenon/core/journal.hpp"
#include "tenon/core/json.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/os/files.hpp"
#include "tenon/store/records.hpp"

namespace tenon {

/// Appends to one session's file, and keeps it locked against other processes. A new file is
/// created with the first task. Not thread-safe.
class SessionFile final : public Journal {
 public:
  /// Throws Error if the file exists and is in use or can't be written.
  SessionFile(fs::path path, const std::string& workspace,
              std::shared_ptr<const Redactor> redactor);

  /// Opens a session's file for appending. Throws Error if it is in use.
  static Fd lock(const fs::path& path);

  std::string id() const { return path_.stem(); }
  const fs::path& path() const { return path_; }
  /// The id that the next task's record will have.
  const std::string& next_task_id() const { return next_task_id_; }
  /// Goes into each task's record.
  void set_model(std::string model, std::int64_t window);

  /// What the user entered, from which the next task's goal is made.
  void set_typed(std::string typed) { typed_ = std::move(typed); }
  void set_planning(bool is_planning) { is_planning_ = is_planning; }
  /// For requests outside a task.
  void add_spending(const Spending& spent);

  /// Waits until the record is on disk.
  void add_progress(const CheckProgress& progress);
  void add_check(const CheckEvent& result);

  void begin_task(const std::string& goal) override;
  void add(const Entry& entry) override;
  /// If the action changes anything, this waits until the record is on disk.
  void add_intent(const Call& call) override;
  void await_sync() override;
  void add_nested(const ToolCall& call, const ToolResult& result, const std::string& parent,
                  bool is_from_handler) override;
  void end_task(const TaskState& task) override;
  std::optional<Error> failure() const override { return failure_; }

 private:
  void open();
  void append(std::string_view type, Json fields);
  void start_sync();
  Error unwritable(const std::system_error& cause) const;

  fs::path path_;
  std::shared_ptr<const Redactor> redactor_;
  std::string next_task_id_ = random_hex(12);
  std::string model_;
  std::string typed_;
  bool is_planning_ = false;
  std::int64_t window_ = 0;
  std::size_t tasks_ = 0;
  Fd file_;
  std::future<void> syncing_;
  bool is_name_on_disk_ = false;
  std::string unwritten_;  ///< Kept, so that a session is complete again once there is disk space.
  std::optional<Error> failure_;
};

}  // namespace tenon
