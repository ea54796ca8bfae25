#include "tenon/core/stop_check.hpp"

#include "tenon/core/text.hpp"

namespace tenon {

std::optional<Objection> check_for_empty_reply(const ProposedStop& proposed) {
  if (!is_blank(proposed.answer)) return std::nullopt;
  if (proposed.objections > 0) {
    throw Error(ErrorKind::provider,
                "The model's reply was empty twice. Try again, or use another model.");
  }
  return Objection{repair("The model's reply was empty, so it is asked again."),
                   "(Your reply was empty. Continue the task: call a tool, or give the answer.)"};
}

}  // namespace tenon
