// Stop checks decide whether a task may end when the model replies without a call. They run in
// order, on the agent's thread, and the first objection makes the model continue.

#pragma once

#include <functional>
#include <optional>

#include "tenon/core/provider.hpp"

namespace tenon {

/// A reply that would end the task.
struct ProposedStop {
  const Request& request;  ///< The request that the model answered.
  const std::string& answer;
  int objections;  ///< How often this check has objected since the model's last call.
  const std::stop_token& stop;
  const Reply* reply = nullptr;  ///< Never null in a check that the loop runs.
};

struct Objection {
  NoticeEvent notice;                            ///< For the user.
  std::string note = {};                         ///< For the model, or "".
  std::vector<std::string> required_tools = {};  ///< For the next request.
};

/// May throw Error, which fails the task, or Interrupted.
using StopCheck = std::function<std::optional<Objection>(const ProposedStop&)>;

/// Asks again after one empty reply, and fails the task after the second.
std::optional<Objection> check_for_empty_reply(const ProposedStop& proposed);

/// For a reply that was cut off before its answer began, or whose call the server lost. It makes
/// the model go on, up to three times in a row.
std::optional<Objection> check_for_lost_work(const ProposedStop& proposed);

}  // namespace tenon
