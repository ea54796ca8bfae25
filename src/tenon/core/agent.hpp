#pragma once

#include <memory>
#include <unordered_set>

#include "tenon/core/context_window.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/loop_detector.hpp"
#include "tenon/core/stop_check.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

/// What an agent may call, and when it may stop.
struct AgentRole {
  ToolSet tools = {};
  std::vector<StopCheck> stop_checks = {check_for_empty_reply};
  std::vector<StopCheck> cut_off_checks = {check_for_lost_work};  ///< For a reply that was cut off.
};

struct AgentOptions {
  std::string system_prompt;
  /// Goes before the first prompt. What varies belongs here, so the system prompt stays cached.
  std::string preamble = {};
  int max_steps = 200;
  AgentRole role = {};
  std::optional<AgentRole> sub_agent_role = {};  ///< Without one, it cannot start sub-agents.
  std::optional<std::int64_t> max_output_tokens = {};
  std::int64_t window = 128'000;    ///< The model's context window, in tokens.
  Journal* journal = nullptr;       ///< Borrowed.
  std::vector<Entry> history = {};  ///< Of a session that is resumed.
  /// Is called before each step, and returns what the user has said since the last one, or "".
  std::function<std::string()> interjection = {};
  /// Makes a provider for a sub-agent that runs beside others. Without it, they take turns.
  std::function<std::unique_ptr<Provider>()> another_provider = {};
  CompactionWatcher compaction = {};
};

/// The loop: ask the model, run its calls, and repeat until the stop checks accept an answer.
/// Borrows the provider and the dispatcher. One thread at a time may use an agent.
class Agent {
 public:
  Agent(Provider& provider, const Dispatcher& dispatcher, AgentOptions options,
        EventSink emit = {});

  /// Does one task, with the earlier ones as its history. Blocks until it ends, or until soon after
  /// `stop` is stopped. A failure is reported in the state, which is also the last event.
  /// `first_steps` are calls that were made for the model, with their results.
  TaskState run(const std::string& prompt, const std::stop_token& stop = {},
                std::vector<Entry> first_steps = {});

  /// Starts a task in the journal and in the transcript.
  void begin_task(const std::string& goal, std::vector<Entry> first_steps);

  /// Only the loop of `run`, for a caller that begins the task, and records and reports its end.
  /// `sample` is as in Request.
  TaskState work_on(const std::string& goal, const std::stop_token& stop, int sample = 0);

  /// Adds something that happened outside a task, such as an undo, for the model to read next.
  void add(Entry entry);

  /// For the first prompt if there was none yet, for later summaries and for sub-agents.
  void set_preamble(const std::string& preamble) {
    window_.set_preamble(options_.preamble = preamble);
  }

  /// Summarises the history now. False if it can't be made smaller. Throws Interrupted.
  bool compact(const std::stop_token& stop) { return window_.compact_now(emit_, stop); }

  /// An estimate of the tokens in the next request.
  std::int64_t tokens_used() const { return window_.tokens_used(); }
  std::int64_t window() const { return window_.tokens(); }
  /// Without the next prompt. It borrows the tools.
  Request next_request() const { return window_.next_request(); }
  const Transcript& transcript() const { return transcript_; }

 private:
  /// The state of the task that is running.
  struct Run {
    TaskState task;
    std::stop_token stop;
    LoopDetector loops = {};
    std::map<const StopCheck*, int> objections = {};  ///< By stop check, since the last call.
    std::vector<std::string> required_tools = {};
    int running_steps = 0;  ///< Of the sub-agents that have not ended yet.
  };

  void work(Run& run);
  Reply ask_model(Run& run, bool may_call);
  void add_reply(const Reply& reply);
  bool accept_answer(const Reply& reply, Run& run);
  std::optional<Objection> find_objection(const Reply& reply, Run& run);
  void run_calls(const Reply& reply, Run& run);
  bool is_stuck(Run& run);
  void stop_with_summary(const std::string& cause, Run& run);
  std::string delegate(const Delegation& request, Run& run);
  AgentOptions sub_agent_options(const Delegation& request, const Run& run) const;
  TaskState run_sub_agent(const Delegation& request, Provider& provider, Run& run);
  void make_ids_unique(Message& reply);
  void add_text(Entry::Kind kind, std::string text);
  void require_journal() const;

  Provider& provider_;
  const Dispatcher& dispatcher_;
  AgentOptions options_;
  EventSink emit_;
  std::unordered_set<std::string> call_ids_;
  Transcript transcript_;
  ContextWindow window_;
  std::int64_t last_sub_agent_ = 0;
  // For a sub-agent: the call that started it, and what makes its ids unique in the session.
  std::string parent_;
  std::string id_prefix_;
  std::string name_;
};

}  // namespace tenon
