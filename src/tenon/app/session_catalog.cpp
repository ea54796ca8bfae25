#include "tenon/app/session_catalog.hpp"

#include <algorithm>

#include "tenon/app/past_tasks.hpp"
#include "tenon/app/prompt_builder.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/session_summary.hpp"
#include "tenon/store/workspace_folder.hpp"

namespace tenon {
namespace {

void add_sessions_in(const fs::path& state, const fs::path& workspace,
                     std::vector<ListedSession>& sessions) {
  for (const fs::path& file : SessionFolder(state / "sessions").all()) {
    std::error_code gone;
    const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(file, gone));
    if (!gone)
      sessions.push_back({file.stem(), workspace, file,
                          std::chrono::nanoseconds(time.time_since_epoch()).count()});
  }
}

/// A session does not store a call's kind and title, so the call is prepared again, but not run.
std::map<std::string, CallEvent> describe_calls(const std::vector<PastTask>& history,
                                                const Registry& registry) {
  std::map<std::string, CallEvent> calls;
  const Dispatcher dispatcher(registry, {[](Call&) -> AfterCall { throw Refusal(""); }});
  const Caller caller{.emit = [&](const Event& event) {
    if (const auto* call = std::get_if<CallEvent>(&event)) calls[call->call.id] = *call;
  }};
  for (const PastTask& task : history) {
    for (const Message& message : task.messages) {
      for (const ToolCall* call : message.all<ToolCall>()) dispatcher.dispatch(*call, caller);
    }
  }
  return calls;
}

}  // namespace

std::string new_session_id() { return SessionFolder::new_id(); }

std::string ListedSession::title() const {
  try {
    return SessionSummaries(file.parent_path()).of(file).goal;
  } catch (const std::runtime_error&) {
    return "";
  }
}

std::vector<ListedSession> stored_sessions(const Folders& folders, const fs::path& workspace) {
  std::vector<ListedSession> sessions;
  if (!workspace.empty()) {
    follow_workspace(folders.of_workspace(workspace), workspace);
    add_sessions_in(folders.of_workspace(workspace), workspace, sessions);
    return sessions;
  }
  for (const fs::path& state : newest_first(folders.workspaces())) {
    const auto [root, status] = locate_workspace(state);
    if (status == WorkspaceLocation::Status::present) add_sessions_in(state, root, sessions);
  }
  std::ranges::stable_sort(sessions, std::greater(), &ListedSession::updated);
  return sessions;
}

fs::path session_file(const Configuration& config, const std::string& id) {
  const std::vector<fs::path> files = SessionFolder(workspace_folder(config) / "sessions").all();
  const auto found =
      std::ranges::find(files, fs::path(id), [](const fs::path& file) { return file.stem(); });
  return found == files.end() ? fs::path() : *found;
}

Fd reserve_session(const fs::path& file) { return SessionFile::lock(file); }

SessionPreview preview_session(Configuration config, const fs::path& file, const EventSink& warn,
                               const std::stop_token& stop) {
  config.extensions.mcp_servers = Json::object();
  { const WorkspaceHistory recovered(config, {warn}); }
  WorkspaceRuntime workspace(config, {[](const Event&) {}});
  const ToolRuntime tools(workspace, config, stop);
  SessionPreview preview{list_user_commands(tools)};
  if (file.empty()) return preview;
  preview.history = past_tasks(read_recording(file));
  preview.calls = describe_calls(preview.history, tools.registry());
  return preview;
}

}  // namespace tenon
