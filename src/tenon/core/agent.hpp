#pragma once

#include <stop_token>
#include <string>

#include "tenon/core/dispatch.hpp"
#include "tenon/core/event.hpp"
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

  const Transcript& transcript() const { return transcript_; }

 private:
  void work(TaskState& task, const std::stop_token& stop);
  void summarise(TaskState& task, const std::stop_token& stop);
  Reply ask_model(TaskState& task, bool may_call, const std::stop_token& stop);
  void run_call(const ToolCall& call, bool cut_off, TaskState& task, const std::stop_token& stop);
  void add_user_text(std::string text);

  Provider& provider_;
  const Dispatcher& dispatcher_;
  AgentOptions options_;
  EventSink emit_;
  Transcript transcript_;
};

}  // namespace tenon
