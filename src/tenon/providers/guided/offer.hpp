// Which replies a guided model may choose from at its next step. Pure.
#pragma once

#include <vector>

#include "tenon/core/stop_check.hpp"

namespace tenon {

struct Offer {
  std::vector<const ToolSpec*> tools;  ///< They point into the request's.
  bool has_answer = true;
};

/// A small model repeats itself, gives up at the first setback, and does not test its fixes. So:
///  - A tool that has just repeated a call of this task, with the same result, is left out once.
///  - After a call that failed or found nothing, the model must look or try again before it
///  answers.
///  - After a change, it must do the same if the latest call of another tool has failed.
///
/// The model is never forced to use a tool that changes things, unless it had chosen that tool
/// itself. After three setbacks it may give up. `Request::required_tools` overrides all of this.
Offer guided_offer(const Request& request);

/// A stop check. A small model reports success after a failure, and invents numbers. Each objection
/// applies for three steps at most, and requires only tools that read, or those that failed.
std::optional<Objection> check_guided_answer(const ProposedStop& proposed);

}  // namespace tenon
