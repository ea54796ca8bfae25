#include "tenon/mcp/launch_plan.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/launchers.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon::mcp {
namespace {

using Kind = Launcher::Kind;

/// Python before 3.11 ignores PYTHONSAFEPATH, so this removes the working folder itself.
constexpr std::string_view kSafePath = "import sys; sys.path[:] = filter(None, sys.path)\n";
constexpr std::string_view kRunModule =
    "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";

/// npx looks for the package from an empty folder, and then runs it with this shell. So the server
/// keeps its working folder.
constexpr const char* kNpxShellName = "npx-shell";
constexpr std::string_view kNpxShell = R"(#!/bin/sh
unset npm_config_script_shell
if [ "$npm_lifecycle_event" = npx ]; then cd "$TENON_SERVER_FOLDER" || exit; fi
exec /bin/sh "$@"
)";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// Options whose value is code, or a folder of code.
bool takes_code(std::string_view option) {
  return is_one_of(option, {"--directory",
                            "--project",
                            "--from",
                            "--with",
                            "--with-editable",
                            "--spec",
                            "--prefix",
                            "--package",
                            "--manifest-path",
                            "--require",
                            "--import",
                            "--loader",
                            "--experimental-loader",
                            "--preload",
                            "--env-file",
                            "-cp",
                            "-classpath",
                            "--class-path",
                            "-jar",
                            "-I",
                            "-r"});
}

class Planner {
 public:
  Planner(const ServerConfig& config, const LaunchContext& context)
      : config_(config),
        context_(context),
        plan_{config.command, config.variables,
              (context.workspace / config.folder / "").lexically_normal().parent_path()} {
    plan_.environment.merge(without_workspace_programs(context.environment, context.workspace));
  }

  LaunchPlan plan() {
    find_program_path();
    add_named_code();
    const bool names_code =
        !code_.digests().empty() || (!config_.folder.empty() && searches_folder());
    if (code_.contains(plan_.folder)) names_code ? add_what_launchers_load() : keep_workspace_out();
    plan_.code = code_.digests();
    // Python would prefer a compiled file in __pycache__ to the source that was trusted.
    if (!plan_.code.empty()) plan_.environment["PYTHONPYCACHEPREFIX"] = context_.cache / "pycache";
    return std::move(plan_);
  }

 private:
  void find_program_path() {
    std::string& program = plan_.argv.front();
    launcher_ = find_launcher(program);
    const auto found = contains(program, "/") ? std::optional(plan_.folder / program)
                                              : find_program(program, plan_.environment);
    if (!found)
      throw config_error(
          "There is no program \"{}\" on PATH. For a program in the workspace, give its path.",
          program);
    program = *found;
    if (launcher_ == nullptr) launcher_ = find_launcher(real_path(program).native());
  }

  bool is(Kind kind) const { return launcher_ != nullptr && launcher_->kind == kind; }

  /// Where the script is among the arguments, or the first option that takes its place.
  std::size_t script_index() const {
    const std::vector<std::string>& argv = plan_.argv;
    std::size_t at = 1;
    for (; at < argv.size() && argv[at].starts_with('-') && python_mode(argv[at]) == 0; ++at) {
      if (is(Kind::python) ? is_one_of(argv[at], {"-X", "-W"}) : takes_code(argv[at])) ++at;
    }
    return at;
  }

  /// 'm' or 'c' for these options of Python, also in a group such as `-um`; else 0.
  char python_mode(std::string_view option) const {
    const std::size_t at = option.find_first_not_of("bBdEiIOPqsSuv", 1);
    return is(Kind::python) && option.starts_with('-') && at != std::string_view::npos &&
                   (option[at] == 'm' || option[at] == 'c')
               ? option[at]
               : '\0';
  }

  /// The words of the arguments, and of a wrapper script outside the workspace.
  std::vector<std::string> shell_words() const {
    std::string text = is(Kind::shell) ? join(std::span(plan_.argv).subspan(1), " ") : "";
    const bool has_script = is(Kind::shell) && script_index() < plan_.argv.size();
    const std::string script =
        read_or_empty(plan_.folder / plan_.argv[has_script ? script_index() : 0]);
    const std::string_view first_line = std::string_view(script).substr(0, script.find('\n'));
    if (has_script ||
        (launcher_ == nullptr && first_line.starts_with("#!") && contains(first_line, "sh")))
      text += "\n" + script;
    const std::vector<std::string_view> words = words_in(text);
    return {words.begin(), words.end()};
  }

  bool searches_folder() const {
    const std::span arguments = std::span(plan_.argv).subspan(1);
    const std::size_t script = script_index();
    if (is(Kind::runner) ||
        (plan_.argv.front().ends_with("/docker") && std::ranges::count(arguments, "compose") > 0))
      return true;
    if (is(Kind::python))
      return script >= plan_.argv.size() || python_mode(plan_.argv[script]) != 0;
    if (is(Kind::node) || is(Kind::interpreter)) {
      const auto loads = [](const std::string& option) {
        return is_one_of(option, {"-e", "-p", "--eval", "--print", "--run"}) ||
               (option != "-jar" && takes_code(option.substr(0, option.find('='))));
      };
      return script >= plan_.argv.size() || !path_exists(plan_.folder / plan_.argv[script]) ||
             std::ranges::any_of(arguments.first(script - 1), loads) ||
             config_.variables.contains("NODE_OPTIONS");
    }
    return std::ranges::any_of(shell_words(), [](const std::string& word) {
      const Launcher* inner = find_launcher(word);
      return inner != nullptr && inner->kind != Kind::shell;
    });
  }

  void add_if_code(std::string_view word, bool is_code) {
    const fs::path path = plan_.folder / word;
    if (word.empty() || contains(word, "://")) return;
    const auto status = status_at(-1, real_path(path));
    const bool is_program =
        status && status->is_file() && (status->mode & 0100U) != 0 && contains(word, "/");
    const bool is_path = status || word.starts_with('.') || word.starts_with('/') ||
                         (!is(Kind::runner) && !word.starts_with('@'));
    if ((is_code && status) || is_program || (has_code_extension(word) && is_path)) code_.add(path);
  }

  void add_named_code() {
    const std::vector<std::string>& argv = plan_.argv;
    code_.add(argv.front());
    for (std::size_t i = 1; i < argv.size(); ++i) {
      const std::size_t equals = argv[i].starts_with('-') ? argv[i].find('=') : std::string::npos;
      const bool is_script = launcher_ != nullptr && !is(Kind::runner) && i == script_index();
      const bool is_value =
          launcher_ != nullptr &&
          takes_code(equals == std::string::npos ? argv[i - 1] : argv[i].substr(0, equals));
      if (is_script && (is(Kind::shell) ? contains(argv[i], " ") : python_mode(argv[i]) != 0))
        continue;
      if (python_mode(argv[i - 1]) != 0) continue;
      for (const std::string_view path : split(std::string_view(argv[i]).substr(equals + 1), ':')) {
        add_if_code(path, is_script || is_value);
        if (is_value && code_.contains(plan_.folder / path) && path_exists(plan_.folder / path))
          has_project_ = true;
      }
    }
    for (const std::string& word : shell_words()) {
      if (path_exists(plan_.folder / word)) add_if_code(word, false);
    }
    for (const auto& [name, value] : config_.variables) {
      if (std::ranges::count(kCodeVariables, name) > 0) {
        for (const std::string_view path : split(value, ':'))
          add_search_path(name, plan_.folder / path);
      } else if (std::ranges::count(kCodeOptionVariables, name) > 0) {
        for (const std::string_view word : words_in(value)) add_if_code(word, false);
      }
    }
  }

  void add_search_path(std::string_view variable, const fs::path& folder) {
    code_.add(folder);
    if (variable == "PYTHONPATH") code_.add_module(folder, "");
    if (variable != "PATH" || !code_.contains(folder)) return;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (entry.is_regular_file(missing)) code_.add(entry.path());
    }
  }

  void add_what_launchers_load() {
    if (!searches_folder()) return;
    std::vector<std::string> words = shell_words();
    for (const std::string& argument : plan_.argv) {
      for (const std::string_view word : words_in(argument)) words.emplace_back(word);
    }
    const bool runs_python = std::ranges::any_of(words, [](const std::string& word) {
      const Launcher* launcher = find_launcher(word);
      return launcher != nullptr &&
             (launcher->kind == Kind::python || launcher->names.front() == "uv");
    });
    for (const std::string& word : words) {
      code_.add_for_launcher(word);
      if (runs_python) code_.add_module(plan_.folder, word);
    }
    if (is(Kind::interpreter) ||
        (is(Kind::runner) && (has_project_ || std::ranges::count(words, "run") > 0)))
      code_.add(plan_.folder);
  }

  bool runs_other_launcher() const {
    const std::string arguments = join(std::span(plan_.argv).subspan(1), " ");
    return std::ranges::any_of(words_in(arguments), find_launcher);
  }

  void keep_workspace_out() {
    if (!searches_folder()) return;
    std::vector<std::string>& argv = plan_.argv;
    const fs::path empty = code_.contains(context_.cache) ? "/" : context_.cache / "empty";
    const std::size_t script = script_index();
    if (is(Kind::python) && script < argv.size()) return use_safe_path(script);
    if (fs::path(argv.front()).filename() == "npx" && !runs_other_launcher()) {
      plan_.environment["npm_config_script_shell"] = context_.cache / kNpxShellName;
      plan_.environment["TENON_SERVER_FOLDER"] = plan_.folder;
    }
    bool has_operand = false;
    for (std::string& word : std::span(argv).subspan(1)) {
      const std::size_t start = word.starts_with('-') ? word.find('=') + 1 : 0;
      const std::string path = word.substr(start);
      const bool is_relative = path == "." || path.starts_with("./") || path.starts_with("../");
      // A bare word could be a package's name, which a new folder must not be able to replace.
      const bool is_data = std::exchange(has_operand, has_operand || !word.starts_with('-')) &&
                           !is(Kind::shell) && !path.starts_with('/') && contains(path, ".") &&
                           fs::is_regular_file(real_path(plan_.folder / path));
      if ((is_relative || is_data) && !contains(path, " "))
        word = word.substr(0, start) + (plan_.folder / path).lexically_normal().string();
    }
    plan_.folder = empty;
  }

  void use_safe_path(std::size_t option) {
    std::vector<std::string>& argv = plan_.argv;
    const char mode = python_mode(argv[option]);
    const std::size_t letter = argv[option].find(mode);
    const auto after = argv.begin() + static_cast<std::ptrdiff_t>(option) + 1;
    if (letter + 1 < argv[option].size()) argv.insert(after, argv[option].substr(letter + 1));
    argv[option] = argv[option].substr(0, letter) + "c";
    if (mode == 'm')
      argv.insert(argv.begin() + static_cast<std::ptrdiff_t>(option) + 1, std::string(kRunModule));
    if (option + 1 < argv.size()) argv[option + 1].insert(0, kSafePath);
    plan_.environment["PYTHONSAFEPATH"] = "1";
  }

  const ServerConfig& config_;
  const LaunchContext& context_;
  LaunchPlan plan_;
  WorkspaceCode code_{context_.workspace, plan_.folder};
  const Launcher* launcher_ = nullptr;
  bool has_project_ = false;  ///< An option names a folder or a package in the workspace.
};

}  // namespace

LaunchPlan plan_launch(const ServerConfig& config, const LaunchContext& context) {
  return Planner(config, context).plan();
}

void prepare_launch(const LaunchPlan& plan, const LaunchContext& context) {
  if (plan.folder == context.cache / "empty") make_private_folders(plan.folder);
  const fs::path shell = context.cache / kNpxShellName;
  if (value_of(plan.environment, "npm_config_script_shell") != shell ||
      read_or_empty(shell) == kNpxShell)
    return;
  const fs::path draft = context.cache / random_hex(12);
  write_private_file(draft, kNpxShell);
  fs::permissions(draft, fs::perms::owner_all);
  fs::rename(draft, shell);
}

}  // namespace tenon::mcp
