// What a person is asked before a call runs. Plain values.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "tenon/core/event.hpp"

namespace tenon {

struct Question {
  std::string tool;
  std::string preview;  ///< A diff or a command. Not yet safe to print.
  std::string caution;  ///< What makes this more than an ordinary action, or "".
  std::string always;   ///< What the answer `always` would cover.
  std::string call_id = {};
  std::string parent = {};              ///< As in CallEvent.
  ActionKind kind = ActionKind::other;  ///< For `edit`, a built-in tool's preview is a diff.
  std::string title = {};               ///< As in CallEvent.
  std::string lasting = {};  ///< The rules that the answer `permanently` would save, or "".
};

struct Answer {
  enum Choice {
    no,
    yes,
    always,
    permanently,  ///< Like `yes`, and saves the question's `lasting` rules for this workspace.
    again,  ///< Not an answer. The mode or the rules may have changed, so tenon decides again.
  };
  Choice choice = no;
  std::string words = {};  ///< With `no`: what the model should do instead.
};

/// Called on the agent's thread, and blocks until a person answers. May throw Interrupted.
using Asker = std::function<Answer(const Question&, const std::stop_token&)>;

}  // namespace tenon
