#include "tenon/app/checkup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tenon/app/connected_model.hpp"
#include "tenon/app/secret_variables.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Level = Finding::Level;

class Checkup {
 public:
  Checkup(Settings settings, const std::function<void(const Finding&)>& report,
          const std::stop_token& stop)
      : settings_(std::move(settings)), report_(report), stop_(stop) {
    settings_.environment.erase("TENON_ENGINE_INSTALLER");
    settings_.max_tries = 1;
  }

  void run() {
    show_settings();
    attempt("workspace", [&] { check_workbench(); });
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
      report_({Level::fault, subject, error.what()});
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
      const auto given = settings_.given.find(spec.key);
      if (given == settings_.given.end()) {
        defaults.push_back(spec.key);
        continue;
      }
      const std::string value = spec.key == "headers" || spec.key == "extra_body"
                                    ? "(not shown)"
                                    : fmt::to_string(fmt::join(given->second.words, ", "));
      report_({Level::fine, "setting",
               fmt::format("{} = {}, from {}", spec.key, value, given->second.origin)});
    }
    report_({Level::fine, "setting", fmt::format("By default: {}", fmt::join(defaults, ", "))});
  }

  void check_workbench() const {
    ToolRuntime workbench(settings_, {warnings_as("tools", Level::fault)});
    Sandbox& sandbox = workbench.sandbox();
    const std::string shortfall = sandbox.shortfall();
    report_(
        shortfall.empty()
            ? Finding{Level::fine, "sandbox", std::string(name_of(sandbox.tier()))}
            : Finding{
                  Level::note, "sandbox",
                  shortfall +
                      " For the full sandbox, install bubblewrap and allow it user namespaces."});
    const auto ripgrep = sandbox.find_own_program("rg");
    report_(ripgrep
                ? Finding{Level::fine, "ripgrep", *ripgrep}
                : Finding{Level::fault, "ripgrep", "Searching needs rg on PATH. Install ripgrep."});
    const auto python = sandbox.find_own_program("python3");
    report_(python ? Finding{Level::fine, "python", *python}
                   : Finding{Level::note, "python",
                             "For Python tools, install python3 (3.9 or later)."});
    workbench.load_tools(settings_, stop_);
    std::map<std::string, std::size_t> counts;
    for (const Tool& tool : workbench.registry().tools()) ++counts[tool.source];
    for (const auto& [source, count] : counts) {
      report_({Level::fine, source.starts_with("mcp:") ? "mcp" : "tools",
               fmt::format("{}: {}", source, count_of(count, "tool"))});
    }
  }

  void check_engine() const {
    try {
      const fs::path engine = find_engine(
          local_options(settings_, {}).environment, [](const Event&) {}, stop_);
      report_({Level::fine, "local model",
               fmt::format("{}, with models in {}", engine.string(),
                           settings_.folders.model_store().string())});
    } catch (const Error& error) {
      report_({Level::note, "local model", error.what()});
    }
  }

  void check_provider() const {
    const ModelChoice choice = choose_model(settings_, stop_);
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
    ConnectedModel model(settings_, choice, {warnings_as("provider", Level::note), {}, no_download},
                         stop_);
    const std::vector<ToolSpec> tools = {
        {"ping", "Show that tools work.", {{"type", "object"}, {"properties", Json::object()}}}};
    const Reply reply = model.provider().complete(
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

  Settings settings_;
  const std::function<void(const Finding&)>& report_;
  const std::stop_token& stop_;
};

}  // namespace

void check_set_up(const Settings& settings, const std::function<void(const Finding&)>& report,
                  const std::stop_token& stop) {
  Secrets secrets;  // People paste these findings into bug reports.
  secrets.add(url_password(settings.base_url));
  Checkup(
      settings,
      [&](const Finding& finding) {
        report({finding.level, finding.subject, secrets.mask(finding.text)});
      },
      stop)
      .run();
}

}  // namespace tenon
