// What a front end can know about sessions before it opens one. Thread-safe.
#pragma once

#include <map>

#include "tenon/app/session.hpp"

namespace tenon {

/// For SessionOptions::new_id.
std::string new_session_id();

struct ListedSession {
  std::string id;
  fs::path workspace;
  fs::path file;
  std::int64_t updated;  ///< In nanoseconds since 1970.

  /// The start of its first prompt, or "" if the file can't be read.
  std::string title() const;
};

/// The sessions of a workspace, or for "" of all that still exist. The latest comes first.
std::vector<ListedSession> stored_sessions(const Folders& folders, const fs::path& workspace);

/// "" if the workspace has no session with exactly that id.
fs::path session_file(const Configuration& config, const std::string& id);

/// Keeps every other tenon out of a session, until the result is closed. Throws Error if one is in.
Fd reserve_session(const fs::path& file);

struct SessionPreview {
  std::vector<UserCommand> commands;
  std::vector<PastTask> history = {};
  std::map<std::string, CallEvent> calls = {};  ///< Those in the history, by their ids.
};

/// Starts no model, no MCP server and no hook. `file` is the session whose history is wanted, or
/// "". `warn` gets what a later start would not repeat. Throws Error or Interrupted.
SessionPreview preview_session(Configuration config, const fs::path& file, const EventSink& warn,
                               const std::stop_token& stop);

}  // namespace tenon
