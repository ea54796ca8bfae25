#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "tenon/app/connected_model.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/store/recording.hpp"

namespace tenon {

/// What an embedding program brings.
struct Additions {
  std::vector<Tool> tools = {};
  std::string instructions = {};
  std::shared_ptr<Provider> provider = {};
};

/// The one place that wires an agent together from settings. Owns every part, the local model's
/// server too. One thread at a time may use it. Members throw Error or Interrupted.
class Session {
 public:
  /// Emits the `session` event, then makes the tools and the model ready. `resume` is a stored
  /// session's id, or "" for the latest.
  Session(Settings settings, Frontend frontend, const std::optional<std::string>& resume,
          const std::stop_token& stop, Additions additions = {});

  /// Reports a failure in the state.
  TaskState run(const std::string& prompt, const std::stop_token& stop);

  /// The goal of the task that a resumed session left unfinished, or "".
  const std::string& unfinished_goal() const { return unfinished_goal_; }

  /// Gives the model each path that `prompt` names as `@path`, through the checks of any read.
  void attach_mentioned(const std::string& prompt, const std::stop_token& stop);

  /// Goes over to a new session, or a stored one, with the same model and tools.
  void open(const std::optional<std::string>& resume);

  /// `wanted` is a model's id, a provider's name, or a name and then an id. On failure the model
  /// stays.
  void change_model(const std::string& wanted, const std::stop_token& stop);

  /// Takes the tools, the MCP servers and the instructions from `fresh`.
  void reload(const Settings& fresh, const std::stop_token& stop);

  const Settings& settings() const { return settings_; }
  const Frontend& frontend() const { return frontend_; }
  const std::string& model_label() const { return model_label_; }
  Agent& agent() { return *agent_; }
  std::string id() const { return file_->id(); }
  ToolRuntime& workbench() { return workbench_; }

 private:
  /// Returns what the file holds already.
  Recording open_file(const std::optional<std::string>& resume);
  std::unique_ptr<ConnectedModel> connect(const Settings& settings, ModelChoice choice,
                                          const std::stop_token& stop) const;
  Recording so_far() const;
  void start_agent(Recording recording);

  Settings settings_;
  Frontend frontend_;
  Additions additions_;
  ToolRuntime workbench_;
  std::unique_ptr<SessionFile> file_;
  std::string model_label_;
  std::unique_ptr<ConnectedModel> model_;  ///< Null if the provider is the embedding program's.
  std::optional<Dispatcher> dispatcher_;
  std::optional<Agent> agent_;
  std::string unfinished_goal_;
};

}  // namespace tenon
