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

/// For the status line.
std::string context_and_cost(const SessionStatus& status);
std::string cost_report(const SessionStatus& status);

std::string session_line(const SessionSummary& session);
std::string session_lines(const std::vector<SessionSummary>& sessions);

/// In local time, from seconds since 1970.
std::string time_of_day(std::int64_t time);

}  // namespace tenon::cli
