#include "tenon/app/tool_runtime.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/agent_limits.hpp"
#include "tenon/app/tool_choice.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/launch_plan.hpp"
#include "tenon/mcp/remote_tools.hpp"
#include "tenon/settings/secret_variables.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/media/image_results.hpp"
#include "tenon/tools/support/call_context.hpp"
#include "tenon/tools/support/check_tool.hpp"
#include "tenon/tools/support/inner_calls.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/support/nearby_files.hpp"
#include "tenon/tools/support/path_search.hpp"
#include "tenon/tools/user/load_tools.hpp"

namespace tenon {
namespace {

std::vector<mcp::ServerConfig> server_configs(const Configuration& config, const EventSink& warn) {
  std::vector<mcp::ServerConfig> configs;
  for (const auto& [name, entry] : config.extensions.mcp_servers.items()) {
    if (mcp::is_disabled(entry)) continue;
    try {
      configs.push_back(
          mcp::read_server_config(name, entry, config.environment, config.settings.workspace));
      if (const auto code = config.extensions.trusted_code.find(name);
          code != config.extensions.trusted_code.end())
        configs.back().trusted_code = code->second;
    } catch (const Error& error) {
      warn(warning(fmt::format("The MCP server {} is left out. {}", name, error.what())));
    }
  }
  return configs;
}

bool uses_sandbox(const Action& action) {
  return std::ranges::any_of(action.effects, [](const Effect& effect) {
    return effect.kind == Effect::Kind::command || effect.kind == Effect::Kind::program;
  });
}

PolicyOptions policy_options(WorkspaceRuntime& workspace, Mode mode, Asker ask,
                             std::function<void(const std::vector<std::string>&)> save_rules) {
  return {mode,
          workspace.rules.allow,
          workspace.rules.deny,
          std::move(ask),
          [&](const std::string& path) { return workspace.areas.locate(path).name(); },
          [&] { return workspace.sandbox.tier() != Tier::off; },
          [&](const std::stop_token& stop) { return workspace.undo.covers_commands(stop); },
          [&](const Need& need) { return workspace.sandbox.remark_on(need); },
          workspace.rules.ask,
          std::move(save_rules)};
}

bool escapes_undo(const Need& need) {
  return need.kind != Need::Kind::read && need.kind != Need::Kind::secrets &&
         need.kind != Need::Kind::publish && need.kind != Need::Kind::host;
}

/// The effects that undo must record in `tree`, with paths from its root.
std::vector<Effect> effects_in(const Workspace& tree, const Action& action, const Areas& areas) {
  std::vector<Effect> effects;
  for (const Effect& effect : action.effects) {
    if (effect.kind != Effect::Kind::write || effect.target == ".") {
      effects.push_back(effect);
    } else if (const Place place = areas.locate(effect.target); &place.tree() == &tree) {
      const Place link = areas.locate(effect.target, Workspace::LastLink::keep);
      effects.push_back({effect.kind, (link.area == place.area ? link : place).path.text});
    }
  }
  return effects;
}

}  // namespace

ToolRuntime::ToolRuntime(WorkspaceRuntime& workspace, const Configuration& config,
                         const std::stop_token& stop, Additions added,
                         const std::string& only_wanted)
    : workspace_(workspace),
      added_(std::move(added)),
      env_{workspace.files,
           workspace.areas,
           workspace.sandbox,
           workspace.outputs,
           workspace.rewrites,
           config.settings.encoding,
           config.settings.commands,
           config.extensions.setup.folders,
           workspace.frontend.emit,
           [&workspace, passed = config.settings.passed_variables](const std::string& name,
                                                                   const std::string& value) {
             workspace.redactor->add(value);
             if (std::ranges::count(passed, name) == 0) workspace.sandbox.withhold(name);
           }},
      saved_rules_(config.extensions.setup.folders.tenon.empty()
                       ? std::nullopt
                       : std::optional(SavedRules(workspace.state()))),
      policy_(policy_options(workspace, config.settings.mode, asker(), rule_saver())),
      is_sandbox_read_only_(is_read_only(config.settings.mode)) {
  env_.may_read = [this](std::string_view path) { return policy_.may_show(kUsualReader, path); };
  env_.may_use = [&workspace](const std::string& kind, const std::string& name) {
    return std::ranges::none_of(workspace.rules.denied_definitions, [&](const auto& denied) {
      return denied.first == kind && matches_glob(denied.second, ascii_lower(name));
    });
  };
  env_.mask = [&workspace](std::string text) { return workspace.redactor->mask(std::move(text)); };
  env_.tools = [this] { return std::span(registry_.specs()); };
  load(config, stop, only_wanted);
  read_saved_rules();
}

std::function<void(const std::vector<std::string>&)> ToolRuntime::rule_saver() {
  if (!saved_rules_) return {};
  return [this](const std::vector<std::string>& rules) {
    try {
      const auto has_secret = [this](const std::string& rule) { return env_.mask(rule) != rule; };
      if (std::ranges::any_of(rules, has_secret)) throw config_error("It has a secret in it.");
      if (saved_rules_) saved_rules_->add(rules);
      read_saved_rules();
    } catch (const Error& error) {
      env_.warn(warning(fmt::format("The call runs, but its rule is not saved. {}", error.what())));
    }
  };
}

std::vector<std::string> ToolRuntime::read_saved_rules() {
  std::vector<std::string> texts;
  std::vector<Rule> rules;
  try {
    if (saved_rules_) texts = saved_rules_->all();
    for (const std::string& text : texts)
      rules.emplace_back(text, workspace_.files.root().native());
  } catch (const Error& error) {
    if (!std::exchange(has_warned_of_rules_, true)) env_.warn(warning(error.what()));
  }
  policy_.set_saved_rules(rules);
  return texts;
}

void ToolRuntime::remove_saved_rules(const std::vector<std::string>& rules) {
  if (saved_rules_) saved_rules_->remove(rules);
  read_saved_rules();
}

Asker ToolRuntime::asker() {
  if (!workspace_.frontend.ask) return {};
  return [this](const Question& question, const std::stop_token& stop) {
    const auto paused = env_.question_time.pause();
    is_asking_for_inner_call_ = !question.parent.empty();
    const ScopeExit answered([this] { is_asking_for_inner_call_ = false; });
    hooks_.run({.event = HookEvent::notification,
                .stop = stop,
                .text = "tenon needs your permission to use " + question.tool,
                .cause = "permission_prompt"});
    return workspace_.frontend.ask(question, stop);
  };
}

void ToolRuntime::load_definitions(const Configuration& config) {
  env_.folders = config.extensions.setup.folders;
  env_.skills = find_skills(env_);
  env_.agents = find_agents(env_);
  workspace_.sandbox.share_folders(folders_of_users_skills(env_.skills));
  for (const auto* messages :
       {&config.extensions.setup.notices, &std::as_const(env_).skills.warnings,
        &std::as_const(env_).agents.warnings}) {
    for (const std::string& message : *messages) env_.warn(warning(message));
  }
}

std::vector<SetupItem> ToolRuntime::setup_report() const {
  std::vector<SetupItem> items = command_hooks_.report();
  for (const Definitions& found : {env_.skills, env_.agents, find_commands(env_)})
    std::ranges::copy(found.report, std::back_inserter(items));
  return items;
}

void ToolRuntime::load(const Configuration& config, const std::stop_token& stop,
                       const std::string& only_wanted) {
  const Extensions& extensions = config.extensions;
  Registry loaded;
  for (const std::string& message : extensions.warnings) env_.warn(warning(message));
  load_definitions(config);
  add_builtin_tools(loaded, env_);
  try {
    for (const Tool& tool : added_.tools) loaded.add(tool);
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorKind::config, error.what());
  }
  for (const ToolFolder& folder : extensions.tool_folders)
    add_user_tools(loaded, folder, env_, config.environment, config.folders.cache / "tools", stop);

  const Tool* wanted = loaded.find(only_wanted);
  const bool is_complete =
      wanted == nullptr || may_call_others(*wanted) || extensions.mcp_servers.empty();
  std::vector<mcp::ServerInstructions> from_servers;
  if (is_complete) {
    from_servers = mcp::add_server_tools(loaded, server_configs(config, env_.warn),
                                         launch_context(config), env_.warn, stop);
    for (const auto* rules : {&workspace_.rules.allow, &workspace_.rules.deny})
      warn_of_idle_rules(loaded, *rules, env_.warn);
  }
  keep_chosen_tools(
      loaded, config.settings.tools, is_complete ? env_.warn : [](const Event&) {});
  if (const std::optional<Tool>& answer = added_.answer_tool) {
    if (loaded.find(answer->spec.name) != nullptr)
      throw config_error("An output schema needs the name {}. Rename your tool.",
                         answer->spec.name);
    loaded.add(*answer);
  }
  registry_ = std::move(loaded);
  std::vector<Hook> hooks = added_.hooks;
  std::ranges::move(command_hooks_.load(config), std::back_inserter(hooks));
  hooks_.set_hooks(std::move(hooks));
  std::erase_if(from_servers, [this](const mcp::ServerInstructions& one) {
    return std::ranges::count(registry_.tools(), "mcp:" + one.server, &Tool::source) == 0;
  });
  server_instructions_ = std::move(from_servers);
}

Dispatcher ToolRuntime::dispatcher(Journal* journal, std::vector<Interceptor> first) {
  std::vector<Interceptor> interceptors = std::move(first);
  interceptors.push_back(image_interceptor(workspace_.sandbox.helper()));
  interceptors.push_back(news_interceptor());
  interceptors.push_back(hooks_.interceptor());
  interceptors.push_back(agent_limits_interceptor(env_, policy_));
  interceptors.push_back(policy_.interceptor());
  interceptors.push_back(context_interceptor(env_));
  interceptors.push_back(sandbox_interceptor());
  std::ranges::move(journal == nullptr ? std::vector{undo_interceptor()}
                                       : journal_interceptors(*journal, undo_interceptor()),
                    std::back_inserter(interceptors));
  interceptors.push_back(failed_commands_.interceptor());
  return Dispatcher(registry_, std::move(interceptors), workspace_.redactor, journal);
}

ToolResult ToolRuntime::run_check(const std::string& command, std::size_t timeout_seconds,
                                  std::size_t max_output_bytes, const std::stop_token& stop) {
  std::vector<std::string> rules = read_saved_rules();
  for (const Rule& rule : workspace_.rules.allow) rules.push_back(rule.text());
  Registry own;
  own.add(check_tool(env_, command, timeout_seconds, rules));
  const EventSink notices = [this](const Event& event) {
    if (const auto* notice = std::get_if<NoticeEvent>(&event)) env_.warn(warning(notice->message));
  };
  return Dispatcher(own,
                    {sandbox_interceptor(), undo_interceptor(), failed_commands_.interceptor()},
                    workspace_.redactor)
      .dispatch({"check", own.specs().front().name, "{}"}, {stop, notices, max_output_bytes});
}

Interceptor ToolRuntime::sandbox_interceptor() {
  return [this](Call& call) -> AfterCall {
    if (!call.context.is_inner) update_sandbox();
    if (is_read_only(mode()) && !is_sandbox_read_only_) call.context.is_read_only = true;
    if (uses_sandbox(call.action)) warn_of_weak_sandbox();
    return {};
  };
}

/// The parts of an inner call's result may never reach the model, so news waits for the outer one.
Interceptor ToolRuntime::news_interceptor() {
  return [this](const Call& call) -> AfterCall {
    if (!call.parent.empty()) return {};
    return [this](ToolResult& result) {
      if (const std::string news = take_news(); !news.empty())
        result.parts.push_back({ResultPart::Kind::notice, "\n" + news});
    };
  };
}

std::string ToolRuntime::take_news() {
  std::vector<std::string> notices;
  for (const std::string& sentence : workspace_.sandbox.take_news()) {
    env_.warn(warning(sentence));
    notices.push_back("[" + sentence + " ]");
  }
  return join(notices, "\n");
}

std::string ToolRuntime::end_jobs() {
  workspace_.sandbox.jobs().stop_all("because tenon ended");
  return take_news();
}

Interceptor ToolRuntime::undo_interceptor() {
  return [this](const Call& call) -> AfterCall {
    if (is_read_only(mode()) || call.context.is_read_only) return {};
    for (const Effect& effect : call.action.effects) {
      if (effect.kind != Effect::Kind::need || effect.only_fetches ||
          !escapes_undo(Need::named(effect.target)) || !warned_needs_.insert(effect.target).second)
        continue;
      call.context.emit(warning(
          fmt::format("Undo does not cover what is done through needs:{}.", effect.target)));
    }
    const auto end = workspace_.undo.begin_action(
        [&](const Workspace& tree) { return effects_in(tree, call.action, workspace_.areas); },
        call.context.stop);
    if (!end) return {};
    return [end](ToolResult&) { end(); };
  };
}

void ToolRuntime::warn_of_weak_sandbox() {
  if (std::exchange(has_warned_of_sandbox_, true)) return;
  if (const std::string gaps = workspace_.sandbox.shortfall(); !gaps.empty())
    env_.warn(warning(gaps));
  if (workspace_.sandbox.tier() != Tier::bubblewrap &&
      workspace_.areas.workspace().paths.options().allowed_by_rules)
    env_.warn(warning(
        "Without bubblewrap, a --deny rule over a path in the workspace does not bind commands."));
}

void ToolRuntime::set_mode(Mode mode) {
  policy_.set_mode(mode);
  if (!is_asking_for_inner_call_) update_sandbox();  // That would end the command that waits.
}

void ToolRuntime::update_sandbox() {
  if (is_sandbox_read_only_ != is_read_only(mode()))
    workspace_.sandbox.set_read_only(is_sandbox_read_only_ = is_read_only(mode()));
}

void ToolRuntime::begin_task() {
  hooks_.begin_task();
  failed_commands_.clear();
  update_sandbox();
  read_saved_rules();  // Another session may have changed them.
}

void ToolRuntime::start_new_session(bool keeps_answers) {
  if (!keeps_answers) policy_.forget_answers();
  env_.seen.clear();
}

bool ToolRuntime::may_all_show(std::string_view path) const {
  return std::ranges::all_of(
      registry_.specs(), [&](const ToolSpec& tool) { return policy_.may_show(tool.name, path); });
}

std::string ToolRuntime::overview() const {
  return files_overview(env_, [this](std::string_view path) { return may_all_show(path); });
}

std::vector<std::string> ToolRuntime::paths_from(const std::string& typed) const {
  return paths_starting_with(env_, typed,
                             [this](std::string_view path) { return may_all_show(path); });
}

std::vector<std::string> ToolRuntime::paths_with(const std::string& part) {
  return paths_containing(env_, part, [this](std::string_view path) {
    return std::ranges::all_of(kReadingTools,
                               [&](const char* tool) { return policy_.may_show(tool, path); });
  });
}

std::string ToolRuntime::load_instructions(const Configuration& config) {
  std::string text =
      composition_hint(registry_) + instructions_.load(config.extensions.instruction_files);
  for (const mcp::ServerInstructions& one : server_instructions_)
    text += fmt::format("From the MCP server {}, about its tools:\n{}\n\n", one.server, one.text);
  return workspace_.redactor->mask(make_valid_utf8(text));
}

std::vector<std::string> ToolRuntime::instruction_sources() const {
  std::vector<std::string> names = instructions_.names();
  for (const mcp::ServerInstructions& one : server_instructions_)
    names.push_back("the MCP server " + one.server);
  return names;
}

}  // namespace tenon
