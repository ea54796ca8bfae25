#pragma once

#include <future>

#include "tenon/acp/command.hpp"
#include "tenon/acp/permissions.hpp"
#include "tenon/acp/request_queue.hpp"
#include "tenon/acp/session_view.hpp"
#include "tenon/acp/user_choices.hpp"

namespace tenon::acp {

/// What all sessions of a connection borrow.
struct Services {
  Client& client;
  const Commands& commands;
  SharedResources& shared;
};

/// One session of an editor. Its Session starts with the first prompt: an editor can't show a
/// question for trust or for a download before that, and it opens sessions that it never uses.
///
/// The public members are for the thread that reads requests, and never wait. Each gives the
/// request with that `id` its response, sooner or later, or throws RequestError.
class EditorSession {
 public:
  /// `folder` is the workspace as the client spells it.
  EditorSession(const Services& services, std::string id, fs::path folder,
                ConfigurationSources sources);

  enum class Opening { created, loaded, resumed };
  /// If that fails the first time, the session is closed. It first waits for `predecessor`, if
  /// that is valid.
  void open(const Json& id, Opening opening, const std::shared_future<void>& predecessor = {});
  void prompt(const Json& id, const Json& blocks);
  void set_mode(const Json& id, const std::string& name);
  void set_option(const Json& id, const std::string& option, const std::string& value);
  /// With a null `id`, there is no response.
  void close(const Json& id);

  RequestQueue& requests() { return requests_; }
  /// It is ready once a session that was closed has released its file.
  const std::shared_future<void>& ended() const { return ended_; }
  /// Whether a request has the same folders and servers as this session.
  bool has_sources(const ConfigurationSources& other) const;
  bool is_closed() const { return is_closed_; }
  const std::string& id() const { return id_; }
  const fs::path& workspace() const { return sources_.folder; }

 private:
  void choose_mode(const std::string& name);

  // These run on the session's own thread.
  bool respond(const Json& id, const std::function<Json()>& work);
  Json describe(Opening opening, const std::stop_token& stop);
  void announce_commands();
  void change_model(const std::string& value, const std::stop_token& stop);
  Session& started(const std::stop_token& stop);
  void begin_step();
  Frontend frontend();
  Answer ask(const Question& question, const std::stop_token& stop);
  /// Returns true if the mode has changed.
  bool apply_mode();
  bool is_own_command(const std::string& text) const;
  Json take_turn(const Prompt& prompt, const std::string& first_text, const std::stop_token& stop);
  void run_command(const std::string& line, const std::stop_token& stop);
  Json run_task(const Prompt& prompt, const std::stop_token& stop);

  Services services_;
  const std::string id_;
  const fs::path folder_;
  const ConfigurationSources sources_;
  UserChoices choices_;
  std::atomic<bool> is_closed_ = false;
  std::promise<void> ending_;
  const std::shared_future<void> ended_ = ending_.get_future();

  SessionView view_{services_.client, id_, folder_};
  Permissions permissions_{services_.client, id_};
  std::optional<Configuration> config_;  ///< With the configured model, not the chosen one.
  std::vector<UserCommand> user_commands_;
  std::vector<Event> early_warnings_;
  std::stop_token request_stop_;
  bool is_stored_ = false;
  Fd reservation_;  ///< Until the Session starts, so that the history which was shown stays whole.
  std::string first_prompt_;
  std::unique_ptr<Session> session_;

  RequestQueue requests_;  ///< Last, so that its thread ends first.
};

}  // namespace tenon::acp
