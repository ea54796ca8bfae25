#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "tenon/core/context_window.hpp"
#include "tenon/core/hook.hpp"
#include "tenon/core/interceptor.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/stop_check.hpp"

namespace tenon {

/// Runs hooks, and turns them into the interceptor, the stop check and the other parts that an
/// agent is built from. Those borrow it. Not thread-safe.
class HookRunner {
 public:
  static constexpr int kMaxContinuations = 8;                ///< By `stop` hooks, in one task.
  static constexpr std::size_t kMaxTextCharacters = 10'000;  ///< Of a reason, context or message.

  HookRunner(std::shared_ptr<const Redactor> redactor, EventSink emit)
      : redactor_(std::move(redactor)), emit_(std::move(emit)) {}

  void set_hooks(std::vector<Hook> hooks) { hooks_ = std::move(hooks); }
  bool has(HookEvent event) const;
  void begin_task();
  bool has_ended_task() const { return has_ended_task_; }

  /// Runs the hooks that apply, in order, and merges their outputs. `change_arguments` is told of
  /// each change, and must update the input. Throws Interrupted.
  HookOutput run(HookInput input,
                 const std::function<void(const Hook&, Json, HookInput&)>& change_arguments = {});

  /// It must come before the policy, which then checks the changed arguments.
  Interceptor interceptor();
  StopCheck stop_check();
  CompactionWatcher compaction_watcher();
  /// Wraps a provider, so that no request follows once a hook has ended the task. The result may be
  /// used on any thread.
  std::unique_ptr<Provider> until_ended(std::shared_ptr<Provider> provider) const;

 private:
  HookOutput run_one(const Hook& hook, const HookInput& input);
  void before_call(Call& call);
  void after_call(const Call& call, ToolResult& result);
  void hold_for_model(const Call& call, const std::string& text);
  void warn(const HookInput& input, const std::string& message) const;

  std::shared_ptr<const Redactor> redactor_;
  EventSink emit_;
  std::vector<Hook> hooks_;
  std::atomic<bool> has_ended_task_ = false;
  int continuations_ = 0;
  /// By call: the call whose result the model reads. For an inner call, that is an outer one.
  std::map<std::string, std::string> readers_;
  std::map<std::string, std::vector<std::string>> notes_;  ///< By such a call.
};

}  // namespace tenon
