// Which replies a guided model may choose from at its next step. Pure.
#pragma once

#include <vector>

#include "tenon/core/provider.hpp"

namespace tenon {

struct Offer {
  std::vector<const ToolSpec*> tools;  ///< They point into the request's.
  bool has_answer = true;
};

/// A small model repeats itself, gives up at the first setback, and does not test its fixes. So:
///  - A tool that has just repeated a call of this task, with the same result, sits out one step.
///  - After a call that failed or found nothing, the model must look or try again before it
///  answers.
///  - After a change, it must do the same if an earlier call of another tool still stands failed.
/// It is never pushed to a tool that changes things unless it had chosen that itself, and past
/// three setbacks it may give up.
Offer guided_offer(const Request& request);

/// A reason not to take an answer as it is.
struct AnswerDoubt {
  std::string cause;  ///< For the user.
  Offer instead;
};

/// A small model reports success after a failure, and makes figures up. Each doubt lasts for three
/// steps at most, and leads only to tools that read, or to those that failed.
std::optional<AnswerDoubt> doubt_about_answer(const Request& request, std::string_view answer);

}  // namespace tenon
