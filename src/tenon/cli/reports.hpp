// What both the subcommands and the conversation tell the user.
#pragma once

#include <optional>
#include <string>

#include "tenon/app/session.hpp"
#include "tenon/core/recording.hpp"

namespace tenon::cli {

std::string opening_lines(const SessionStatus& status);

/// The steps, the tokens, the share that was cached, the context and the files changed.
std::string closing_line(const TaskState& task, Session& session);

std::string session_line(const Recording& recording);
std::string diff_caption(const std::optional<std::string>& goal);
std::string describe_undo(const std::optional<UndoReport>& report);
std::string describe_redo(const std::optional<UndoReport>& report);

}  // namespace tenon::cli
