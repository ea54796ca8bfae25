// What `tenon undo` and `/undo` share.
#pragma once

#include "tenon/core/undo_history.hpp"

namespace tenon::cli {

using UndoConfirmation = decltype(UndoRequest::confirm);

std::string describe_plan(const UndoPlan& plan);
std::string diff_caption(const std::optional<std::string>& goal);
std::string describe_redo(const std::optional<UndoReport>& report);

/// Lists the plan, and asks with `reply_to`, which adds "(y/N)". Returns what UndoRequest::confirm
/// does.
std::optional<std::vector<std::string>> ask_about(
    const UndoPlan& plan, const std::function<std::string(const std::string&)>& reply_to);

/// Undoes as many tasks as `count` says, or one for "". Returns false if it stopped early.
bool undo_tasks(UndoHistory& history, const UndoRequest& request, const std::string& count,
                const std::function<void(const std::string&)>& print, const std::stop_token& stop);

std::string describe_tasks(const std::vector<UndoableTask>& tasks);
std::string describe_restored(std::string_view verb, const UndoReport& report);

}  // namespace tenon::cli
