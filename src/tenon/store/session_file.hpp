#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "tenon/core/journal.hpp"
#include "tenon/core/json.hpp"
#include "tenon/core/secrets.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// Appends to one session's file, which it keeps locked against other processes. A new file is made
/// with the first task. Only `intend` may be called on several threads, and beside `add`.
class SessionFile final : public Journal {
 public:
  /// Throws Error if the file exists and is in use or can't be written.
  SessionFile(fs::path path, std::string workspace, Secrets secrets);

  std::string id() const { return path_.stem(); }

  /// Goes into each task's record.
  void set_model(std::string model, std::int64_t window);

  void begin_task(const std::string& goal) override;
  void add(const Entry& entry) override;
  void add_delegated(const ToolCall& call, const ToolResult& result) override;
  void end_task(const TaskState& task) override;
  std::optional<Error> failure() const override { return failure_; }

  /// Says that a call is about to run; on disk, if its action changes anything. Throws ToolError if
  /// that can't be written, and the call must then not run.
  void intend(const ToolCall& call, const Action& action);

 private:
  void open();
  void append(std::string_view type, Json fields, bool sync = false);
  Error unwritable(const std::system_error& cause) const;

  std::mutex writing_;
  fs::path path_;
  std::string workspace_;
  Secrets secrets_;
  std::string model_;
  std::int64_t window_ = 0;
  Fd file_;
  bool is_name_on_disk_ = false;
  std::string unwritten_;  ///< Kept, so that a session is whole again once there is room.
  std::optional<Error> failure_;
};

}  // namespace tenon
