#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "tenon/cli/terminal/markdown_stream.hpp"
#include "tenon/cli/terminal/screen.hpp"
#include "tenon/cli/terminal/status_line.hpp"
#include "tenon/core/event.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::cli {

/// Shows an agent's events on a terminal, with current work in live rows, which its own thread
/// redraws. Thread-safe.
class LiveDisplay {
 public:
  /// Borrows the status. `highlight` is called only by the thread that passes on events.
  LiveDisplay(bool is_styled, const StatusLine& status, Highlighter highlight)
      : screen_(is_styled), status_(status), highlight_(std::move(highlight)) {}

  void show(const Event& event, bool in_full);

  // These add final lines.
  void say(std::string_view text, std::string_view look = {});
  void say_diff(std::string_view text, std::string_view path);
  void say_markdown(std::string_view text);
  /// Like `say`, but an answer that is being written goes on unbroken.
  void add_note(std::string_view text);
  void show_last_result();

  /// There are live rows only while this is on, which leaves the cursor to an editor when it is
  /// off.
  void set_busy(bool is_busy);

  /// What the user has typed meanwhile.
  void set_draft(std::string draft);

  /// The user has just seen what that call changes, so its result need not show that again.
  void skip_diff_of(std::string call_id);

 private:
  struct RunningCall {
    std::string id;
    std::string parent;
    std::string label;
    ActionKind kind = ActionKind::other;
    std::string path = {};
    Deadline started = Clock::now();
    std::string output = {};
    // Of the calls that it has made. They are written under its own line, once it has ended.
    StyledLines inner_lines = {};
    std::size_t inner_calls = 0;
    std::size_t unlisted_calls = 0;
    StyledLine latest_inner = {};
  };

  void on(const StepEvent& event);
  void on(const TextEvent& event);
  void on(const ReasoningEvent& event);
  void on(const CallEvent& event);
  void on(const OutputEvent& event);
  void on(const ResultEvent& event);
  void on(const PlanEvent& event);
  void on(const NoticeEvent& event);
  void on(const ProgressEvent& event);
  void on(const CheckEvent& event);
  void on(const DoneEvent& event);
  void on(const SessionEvent& /*event*/) {}

  void keep(StyledLines lines);
  void keep_prose(std::string_view text, std::string_view look);
  void end_reasoning();
  void end_streams();
  StyledLine spinner_line(std::string_view label, Deadline since, std::size_t indent = 0) const;
  StyledLines result_lines(const ResultEvent& event, RunningCall call) const;
  std::size_t depth_of(const std::string& parent) const;
  void add_call_rows(const std::string& parent, StyledLines& rows) const;
  StyledLines live_rows() const;
  void draw();
  void tick(const std::stop_token& closing);

  std::mutex mutex_;
  std::condition_variable_any sleeper_;
  Screen screen_;
  const StatusLine& status_;
  Highlighter highlight_;
  StyledLines unwritten_;
  MarkdownStream answer_{{}, highlight_};
  MarkdownStream reasoning_{style::kDim};
  std::vector<RunningCall> calls_;
  std::string activity_;
  Deadline active_since_;
  std::string draft_;
  std::string last_call_;
  std::string last_result_;
  bool is_busy_ = false;
  bool in_full_ = false;
  std::string previewed_call_;  ///< Its diff was shown with its question.
  std::jthread ticker_{[this](const std::stop_token& closing) { tick(closing); }};
};

}  // namespace tenon::cli
