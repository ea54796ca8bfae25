#pragma once

#include <functional>

#include "tenon/core/event.hpp"
#include "tenon/core/question.hpp"

namespace tenon {

/// How tenon reaches a person or a program. `ask` and `confirm` are empty if nobody can answer.
/// Events and questions are masked before they get here. All are called on the agent's thread.
struct Frontend {
  EventSink emit;
  Asker ask = {};
  std::function<bool(const std::string& question)> confirm = {};
  /// Returns what the user has said since the last step, or "".
  std::function<std::string()> interjection = {};
};

}  // namespace tenon
