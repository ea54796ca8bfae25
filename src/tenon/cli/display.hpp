#pragma once

#include <map>
#include <string>

#include "tenon/cli/terminal/console.hpp"
#include "tenon/core/event.hpp"

namespace tenon::cli {

/// One line: the status, the steps and the tokens.
std::string task_summary(const TaskState& task);

/// Shows an agent's events as plain lines, or as JSON. Borrows the console. Not thread-safe.
class Display {
 public:
  struct Style {
    bool json = false;
    bool trace = false;
    /// Whether the model's text is streamed to standard output. If not, only the final answer
    /// does, and remarks between calls go to standard error.
    bool stream = false;
  };

  explicit Display(Console& console) : console_(console) {}

  void show(const Event& event);

  Style style;

 private:
  void on(const SessionEvent& event);
  void on(const StepEvent& event);
  void on(const TextEvent& event);
  void on(const ReasoningEvent& event);
  void on(const CallEvent& event);
  void on(const ResultEvent& event);
  void on(const OutputEvent& event);
  void on(const PlanEvent& event);
  void on(const NoticeEvent& event);
  void on(const ProgressEvent& event);
  void on(const CheckEvent& event);
  void on(const DoneEvent& event);

  bool streams() const { return style.stream && !style.json; }
  void end_remark();

  Console& console_;
  std::string remark_;                          ///< The model's text in this step so far.
  std::map<std::string, std::string> indents_;  ///< By the id of each running call.
  bool model_has_replied_ = false;
};

}  // namespace tenon::cli
