#include "tenon/app/checkup.hpp"

#include <fmt/format.h>

#include "tenon/app/connected_model.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool_source.hpp"

namespace tenon {
namespace {

using Level = Finding::Level;

class Checkup {
 public:
  Checkup(Configuration config, const std::function<void(const Finding&)>& report,
          const std::stop_token& stop)
      : config_(std::move(config)), report_(report), stop_(stop) {
    config_.installs_engines = false;
    config_.settings.model.max_tries = 1;
    config_.extensions.setup.notices.clear();  // The list of the setup has the details.
  }

  void run() {
    show_settings();
    attempt("state", [&] { check_state(); });
    attempt("workspace", [&] { check_tools(); });
    check_engine();
    attempt("provider", [&] { check_provider(); });
  }

 private:
  void attempt(const std::string& subject, const std::function<void()>& check) const {
    try {
      check();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      std::string text = error.what();
      if (engine_problem_ && text.starts_with(*engine_problem_))
        text.replace(0, engine_problem_->size(), "The local model has no engine. See above.");
      report_({Level::fault, subject, text});
    }
  }

  EventSink warnings_as(const std::string& subject, Level level) const {
    return [this, subject, level](const Event& event) {
      const auto* notice = std::get_if<NoticeEvent>(&event);
      if (notice != nullptr && notice->kind == NoticeEvent::Kind::warning)
        report_({level, subject, notice->message});
    };
  }

  void show_settings() const {
    std::vector<std::string_view> defaults;
    for (const SettingSpec& spec : setting_table()) {
      const auto given = config_.origins.find(spec.key);
      if (given == config_.origins.end()) {
        defaults.push_back(spec.key);
        continue;
      }
      const std::string value =
          spec.shape == SettingSpec::Shape::headers || spec.shape == SettingSpec::Shape::object
              ? "(not shown)"
              : join(given->second.words, ", ");
      report_({Level::fine, "setting",
               fmt::format("{} = {}, from {}", spec.key, value, given->second.origin)});
    }
    report_({Level::fine, "setting", fmt::format("By default: {}", join(defaults, ", "))});
  }

  void check_state() const {
    fs::path folder = workspace_folder(config_) / "sessions";
    while (!path_exists(folder) && folder.has_relative_path()) folder = folder.parent_path();
    try {
      const TemporaryFolder trial(folder / ".tenon-tmp-");
    } catch (const std::system_error& error) {
      throw config_error(
          "Sessions can't be stored in {}: {}. Fix that, or set XDG_STATE_HOME to another folder.",
          folder.string(), error.code().message());
    }
    report_({Level::fine, "state", config_.folders.state.string()});
  }

  void check_tools() const {
    EventSink warn = warnings_as("workspace", Level::fault);
    WorkspaceRuntime workspace(config_, {[&warn](const Event& event) { warn(event); }});
    warn = warnings_as("tools", Level::fault);
    Sandbox& sandbox = workspace.sandbox;
    const std::string shortfall = sandbox.shortfall();
    std::string tier(name_of(sandbox.tier()));
    if (sandbox.tier() == Tier::bubblewrap) tier += ", at " + sandbox.bubblewrap().string();
    report_(shortfall.empty() ? Finding{Level::fine, "sandbox", tier}
                              : Finding{Level::note, "sandbox", shortfall});
    const auto ripgrep = sandbox.find_own_program("rg");
    report_(ripgrep
                ? Finding{Level::fine, "ripgrep", *ripgrep}
                : Finding{Level::fault, "ripgrep", "Searching needs rg on PATH. Install ripgrep."});
    const auto python = sandbox.find_own_program("python3");
    report_(python ? Finding{Level::fine, "python", *python}
                   : Finding{Level::note, "python",
                             "For Python tools, install python3 (3.9 or later)."});
    const ToolRuntime tools(workspace, config_, stop_);
    std::map<std::string, std::size_t> counts;
    for (const Tool& tool : tools.registry().tools()) ++counts[tool.source];
    for (const auto& [source, count] : counts) {
      report_({Level::fine, kind_of_source(source) == SourceKind::mcp_server ? "mcp" : "tools",
               fmt::format("{}: {}", source, count_of(count, "tool"))});
    }
    const UserSetup& setup = config_.extensions.setup;
    for (const auto& items : {workspace.rules.report, tools.setup_report(), setup.left_out,
                              unread_setup(config_.settings.workspace, setup.folders)}) {
      for (const SetupItem& item : items) show_item(item);
    }
  }

  void show_item(const SetupItem& item) const {
    const std::string text = (item.is_used ? "" : "Left out: ") + item.description;
    item.remark.empty() ? report_({Level::fine, item.kind, text})
                        : report_({Level::note, item.kind, text + ". " + item.remark});
  }

  void check_engine() {
    try {
      const LocalOptions options = local_options(config_, {});
      const fs::path engine = find_engine(options.engine, options.search,
                                          warnings_as("local model", Level::note), stop_)
                                  .path;
      report_({Level::fine, "local model",
               fmt::format("{}, with models in {}", engine.string(),
                           config_.folders.model_store().string())});
    } catch (const Error& error) {
      engine_problem_ = error.what();
      report_({Level::note, "local model", *engine_problem_});
    }
  }

  void check_provider() const {
    const ModelChoice choice = choose_model(config_, stop_);
    const Endpoint& endpoint = choice.endpoint;
    if (!choice.local) {
      report_(
          {Level::fine, "provider",
           fmt::format("{} at {}, by {}, with {}", endpoint.model, endpoint.base_url, endpoint.api,
                       endpoint.key.empty() ? "no key" : "the key in " + endpoint.key_variable)});
    }
    const auto no_download = [](const std::string& question) -> bool {
      throw Error(ErrorKind::config,
                  "The model is not here yet. `tenon demo` will ask: " + question);
    };
    ConnectedModel model(config_, choice, {warnings_as("provider", Level::note), {}, no_download},
                         stop_);
    const std::vector<ToolSpec> tools = {
        {"ping", "Show that tools work.", {{"type", "object"}, {"properties", Json::object()}}}};
    const Reply reply = model.provider()->complete(
        {"Use the tools.", {{Role::user, {Text{"Call the tool ping."}}}}, tools, true, {}, 2000},
        [](const Event&) {}, stop_);
    const auto calls = reply.message.all<ToolCall>();
    if (!calls.empty() && calls.front()->name == tools.front().name) {
      return report_({Level::fine, "provider",
                      fmt::format("It called a tool. Its window is {} tokens.", model.window())});
    }
    report_({Level::fault, "provider",
             "It answered, but called no tool. Try --calls guided, or another model."});
  }

  Configuration config_;
  const std::function<void(const Finding&)>& report_;
  const std::stop_token& stop_;
  std::optional<std::string> engine_problem_;
};

}  // namespace

void check_setup(const Configuration& config, const std::function<void(const Finding&)>& report,
                 const std::stop_token& stop) {
  // People paste these findings into bug reports.
  const auto report_masked = [&](const Finding& finding) {
    report({finding.level, finding.subject, config.redactor->mask_message(finding.text)});
  };
  Checkup(config, report_masked, stop).run();
}

}  // namespace tenon
