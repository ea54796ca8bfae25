// What both the subcommands and the conversation tell the user.
#pragma once

#include <optional>
#include <string>

#include "tenon/app/session.hpp"

namespace tenon::cli {

std::string opening_lines(Session& session);

/// The steps, the tokens, the share that was cached, the context and the files changed.
std::string closing_line(const TaskState& task, Session& session);

std::string session_line(const Recording& recording);
std::string diff_caption(const std::optional<std::string>& goal);
std::string travel_report(bool back, const std::optional<UndoManager::Report>& report);

}  // namespace tenon::cli
