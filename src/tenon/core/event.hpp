// The events that an agent reports. The library itself never prints.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "tenon/core/json.hpp"
#include "tenon/core/message.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

struct SessionEvent {
  std::string id;
  std::string workspace;
  std::string model;
  std::string sandbox;
};

struct StepEvent {
  int step;
  int max_steps;
};

/// A fragment of the model's text.
struct TextEvent {
  std::string text;
};

struct ReasoningEvent {
  std::string text;
};

/// What a call does, in broad terms. Later versions may add kinds.
enum class ActionKind { other, read, edit, command };

/// A call starts. Its id is unique in the session.
struct CallEvent {
  ToolCall call;
  std::string parent = {};  ///< The id of the call that made this one, or "".
  ActionKind kind = ActionKind::other;
  std::string title = {};               ///< What the call is about, such as a path or a command.
  std::vector<std::string> paths = {};  ///< The paths that it reads or writes.
};

struct ResultEvent {
  std::string tool;
  ToolResult result;
  std::chrono::milliseconds time;
  bool writes = false;      ///< The call declared that it writes a file.
  std::string parent = {};  ///< As in CallEvent.
};

/// The latest output of a call that is still running.
struct OutputEvent {
  static constexpr std::size_t kMaxBytes = 1000;  ///< Of longer text, a sink gets only the end.
  std::string text;
  std::string call_id = {};
};

struct PlanItem {
  std::string text;
  std::string status;  ///< "pending", "in_progress" or "done".
};

/// The model's whole plan, each time that it changes.
struct PlanEvent {
  std::vector<PlanItem> items;
};

struct NoticeEvent {
  enum class Kind { retry, compaction, repair, warning };
  Kind kind;
  std::string message;
  std::string call_id = {};  ///< Of the call that the notice is about, or "".
};

/// Slow setup work, such as a download. `total` is 0 where the amount is unknown.
struct ProgressEvent {
  std::string message;
  std::size_t done = 0;
  std::size_t total = 0;
  std::string unit = "bytes";  ///< Or "tokens".
  std::optional<std::int64_t> seconds_left = {};
};

/// One line for people.
std::string describe(const ProgressEvent& event);

/// The task's check has run.
struct CheckEvent {
  int attempt = 1;
  bool passed = false;
  std::string output = {};  ///< Masked, and cut to a limit.
};

/// One line for people.
std::string describe(const CheckEvent& event);

struct DoneEvent {
  TaskState task;
};

/// Later versions may add kinds, so a visitor should ignore those that it does not know.
using Event =
    std::variant<SessionEvent, StepEvent, TextEvent, ReasoningEvent, CallEvent, ResultEvent,
                 NoticeEvent, ProgressEvent, DoneEvent, OutputEvent, PlanEvent, CheckEvent>;

/// Called on the agent's thread. The event is valid only during the call. A sink must not throw.
using EventSink = std::function<void(const Event&)>;

inline NoticeEvent warning(std::string message) {
  return {NoticeEvent::Kind::warning, std::move(message)};
}

inline NoticeEvent repair(std::string message) {
  return {NoticeEvent::Kind::repair, std::move(message)};
}

/// Internal. Emits progress towards a known size, once for each percent. Borrows `emit`.
class ProgressMeter {
 public:
  ProgressMeter(const EventSink& emit, std::string message, std::size_t total)
      : emit_(emit), message_(std::move(message)), total_(total) {}
  void reach(std::size_t done);

 private:
  const EventSink& emit_;
  std::string message_;
  std::size_t total_;
  std::optional<std::size_t> percent_;
};

/// The form that `--json` prints.
Json to_json(const Event& event);
Json to_json(const Usage& usage);
Json to_json(const std::optional<Cost>& cost);

std::string_view name_of(Outcome outcome);
std::string_view name_of(TaskStatus status);
std::string_view name_of(ErrorKind kind);
std::string_view name_of(NoticeEvent::Kind kind);

/// Builds a visitor from lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace tenon
