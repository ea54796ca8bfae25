#pragma once

#include <stop_token>
#include <string>

#include "tenon/core/context_window.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/event.hpp"
#include "tenon/core/loop_detector.hpp"
#include "tenon/core/provider.hpp"
#include "tenon/core/task.hpp"
#include "tenon/core/transcript.hpp"

namespace tenon {

struct AgentOptions {
  std::string system_prompt;
  /// Goes before the first prompt. What varies belongs here, so the system prompt stays cached.
  std::string preamble = {};
  int max_steps = 200;
  std::optional<std::int64_t> max_output_tokens = {};
  std::int64_t window = 128'000;    ///< The model's, in tokens.
  Journal* journal = nullptr;       ///< Borrowed.
  std::vector<Entry> history = {};  ///< Of a session that is resumed.
  bool organises = true;  ///< Whether it has the tools that organise, and so may have sub-agents.
  /// Asked before each step for what the user has said since the last, or "".
  std::function<std::string()> interjection = {};
};

/// The loop. Borrows the provider and the dispatcher, which must outlive it. One thread at a time
/// may use an agent; separate agents share nothing.
class Agent {
 public:
  Agent(Provider& provider, const Dispatcher& dispatcher, AgentOptions options,
        EventSink emit = {});

  /// Does one task, with the earlier ones as its history. Blocks until it ends, or until soon after
  /// `stop` is stopped. A failure is reported in the state, which is also the last event.
  TaskState run(const std::string& prompt, const std::stop_token& stop = {});

  /// Adds what happened outside a task, such as an undo, for the model to read with its next.
  void add(Entry entry);

  /// Summarises the history now. False if it can't be made smaller. Throws Interrupted.
  bool compact(const std::stop_token& stop);

  /// About how many tokens the next request would have, and how many it may.
  std::int64_t tokens_used() const { return window_.tokens_used(); }
  std::int64_t window() const { return window_.tokens(); }

  const Transcript& transcript() const { return transcript_; }

 private:
  void choose_tools();
  void work(TaskState& task, const std::stop_token& stop);
  void nudge(const NoticeEvent& for_user, std::string for_model);
  void summarise(const std::string& cause, TaskState& task, const std::stop_token& stop);
  Reply ask_model(TaskState& task, bool may_call, const std::stop_token& stop);
  void run_calls(const Reply& reply, LoopDetector& cycles, TaskState& task,
                 const std::stop_token& stop);
  std::string delegate(const std::string& job, TaskState& task, const std::stop_token& stop);
  void add_text(Entry::Kind kind, std::string text);
  void require_journal() const;

  Provider& provider_;
  const Dispatcher& dispatcher_;
  AgentOptions options_;
  EventSink emit_;
  std::vector<ToolSpec> tools_;
  Transcript transcript_;
  ContextWindow window_;
};

}  // namespace tenon
