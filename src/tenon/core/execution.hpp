#pragma once

#include <chrono>

#include "tenon/core/dispatch.hpp"
#include "tenon/core/mailbox.hpp"

namespace tenon {

/// One call on its way through the pipeline. `run_handler` may be called on any thread, and the
/// other members only on the mailbox's. No member throws.
class Dispatcher::Execution {
 public:
  /// Borrows the dispatcher and the mailbox.
  Execution(const Dispatcher& dispatcher, ToolCall request, Caller caller, Mailbox& mailbox);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  /// Prepares the action, announces the call, and runs the interceptors.
  void begin();
  /// Does nothing if the call has already failed.
  void run_handler();
  /// Runs the interceptors' AfterCalls, and then renders and announces the result.
  ToolResult finish();

 private:
  /// Turns an exception from `step` into the call's result.
  void attempt(const std::function<void()>& step);
  void prepare();
  const Tool& find_tool() const;
  void prepare_action(const Tool& tool, Json arguments, std::vector<std::string> repairs);
  void change_arguments(Json arguments);
  std::string as_shown(const std::string& text) const;
  ToolCall shown_request() const;
  void announce() const;
  void emit_from_handler(Event event) const;
  ToolResult call_inner(const std::string& tool, const std::string& arguments,
                        const std::stop_token& also_stop);

  const Dispatcher& dispatcher_;
  ToolCall request_;  ///< With the tool's real name, once that is known.
  Caller caller_;
  Call call_;
  bool only_reads_ = false;
  int own_inner_calls_ = 0;
  int all_inner_calls_ = 0;  ///< At every depth, if this is the outermost call.
  std::vector<AfterCall> after_;
  ToolResult result_;
  std::chrono::steady_clock::duration time_ = {};
};

}  // namespace tenon
