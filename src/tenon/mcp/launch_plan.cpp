#include "tenon/mcp/launch_plan.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/server_command.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon::mcp {
namespace {

using Kind = Launcher::Kind;

/// Python before 3.11 ignores PYTHONSAFEPATH, so this removes the working folder itself.
constexpr std::string_view kSafePath = "import sys; sys.path[:] = filter(None, sys.path)\n";
constexpr std::string_view kRunModule =
    "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";

/// npx looks for the package from the cache, and then runs it with this shell. So the server
/// keeps its working folder.
constexpr const char* kNpxShellName = "npx-shell";
constexpr std::string_view kNpxShell = R"(#!/bin/sh
unset npm_config_script_shell
if [ "$npm_lifecycle_event" = npx ]; then cd "$TENON_SERVER_FOLDER" || exit; fi
exec /bin/sh "$@"
)";

std::vector<std::string> with_program_path(const LaunchPlan& plan) {
  std::vector<std::string> argv = plan.argv;
  std::string& program = argv.front();
  const auto found = contains(program, "/") ? std::optional(plan.folder / program)
                                            : find_program(program, plan.environment);
  if (!found)
    throw config_error(
        "There is no program \"{}\" on PATH. Folders in the workspace are not searched, so give "
        "the path of a program that is there.",
        program);
  program = *found;
  return argv;
}

LaunchPlan as_configured(const ServerConfig& config, const LaunchContext& context) {
  LaunchPlan plan{config.command, config.variables,
                  (context.workspace / config.folder / "").lexically_normal().parent_path()};
  plan.environment.merge(without_workspace_programs(context.environment, context.workspace));
  plan.argv = with_program_path(plan);
  return plan;
}

class Planner {
 public:
  Planner(const ServerConfig& config, const LaunchContext& context)
      : config_(config), context_(context) {}

  LaunchPlan plan() {
    add_named_code();
    add_editable_installs();
    const std::vector<fs::path> entered = folders_entered();
    const bool names_code = !code_.digests().empty() || !entered.empty() || !config_.folder.empty();
    if (code_.contains(plan_.folder) && searches_folder())
      names_code ? add_what_launchers_load() : keep_workspace_out();
    for (const fs::path& folder : entered) {
      code_.set_folder(folder);
      add_named_code();
      add_what_launchers_load();
    }
    plan_.code = code_.digests();
    if (!plan_.code.empty()) ignore_compiled_python();
    return std::move(plan_);
  }

 private:
  bool searches_folder() const {
    return command_.searches_folder() ||
           (command_.is(Kind::node) && config_.variables.contains("NODE_OPTIONS"));
  }

  /// The folders of the workspace that a shell goes to before it starts a launcher.
  std::vector<fs::path> folders_entered() const {
    std::vector<fs::path> folders;
    const std::vector<std::string> words = command_.shell_words();
    for (std::size_t i = 1; i < words.size() && searches_folder(); ++i) {
      const std::string& verb = words[i - 1];
      const fs::path folder = (plan_.folder / words[i] / "").lexically_normal().parent_path();
      if ((verb == "cd" || verb == "pushd" || verb == "-C" || verb == "--chdir") &&
          code_.contains(folder) && path_exists(folder))
        folders.push_back(folder);
    }
    return folders;
  }

  /// Python would prefer a compiled file in __pycache__ to the source that was trusted.
  void ignore_compiled_python() {
    const std::string folder = context_.cache / "pycache";
    plan_.environment["PYTHONPYCACHEPREFIX"] = folder;
    if (command_.is(Kind::python))  // With -E or -I, it ignores the variable.
      plan_.argv.insert(plan_.argv.begin() + 1, "-Xpycache_prefix=" + folder);
  }

  void add_if_code(std::string_view word, bool is_code) {
    const fs::path path = code_.folder() / word;
    if (word.empty() || contains(word, "://")) return;
    const auto status = status_at(-1, real_path(path));
    const bool is_program =
        status && status->is_file() && (status->mode & 0100U) != 0 && contains(word, "/");
    const bool is_path = status || word.starts_with('.') || word.starts_with('/') ||
                         (!command_.is(Kind::runner) && !word.starts_with('@'));
    if ((is_code && status) || is_program || (has_code_extension(word) && is_path)) code_.add(path);
  }

  void add_argument(std::size_t index) {
    const std::vector<std::string>& argv = command_.argv();
    const std::string_view word = argv[index];
    const bool is_script = command_.is_script(index);
    const bool is_inline = is_script && command_.is(Kind::shell) && contains(word, " ");
    if (is_inline || command_.python_mode(word) != 0 || command_.python_mode(argv[index - 1]) != 0)
      return;
    const bool is_project = command_.is_project(index);
    for (const std::string_view path :
         split(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0), ':')) {
      add_if_code(path, is_script || is_project);
      const fs::path whole = code_.folder() / path;
      has_project_ = has_project_ || (is_project && code_.contains(whole) && path_exists(whole));
    }
  }

  /// The entry's own, and those that its shell command sets.
  std::vector<std::pair<std::string, std::string>> variables() const {
    std::vector<std::pair<std::string, std::string>> all(config_.variables.begin(),
                                                         config_.variables.end());
    std::string text = command_.shell_text();
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '\''; });
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\n' || letter == '\t' || letter == ';'; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (const std::size_t equals = word.find('='); equals != std::string_view::npos)
        all.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    }
    return all;
  }

  void add_named_code() {
    const std::string& program = command_.argv().front();
    const bool is_from_path = !contains(config_.command.front(), "/");
    if (!is_from_path || !is_guarded_in_home(program, context_.environment, context_.workspace))
      code_.add(program);
    for (std::size_t i = 1; i < command_.argv().size(); ++i) add_argument(i);
    for (const std::string& word : command_.shell_words()) {
      if (path_exists(code_.folder() / word)) add_if_code(word, false);
    }
    for (const auto& [name, value] : variables()) {
      if (std::ranges::count(kCodeVariables, name) > 0) {
        for (const std::string_view path : split(value, ':')) add_search_path(name, path);
      } else if (std::ranges::count(kCodeOptionVariables, name) > 0) {
        for (const std::string_view word : words_in(value)) add_if_code(word, false);
      }
    }
  }

  void add_search_path(std::string_view variable, std::string_view path) {
    if (path.starts_with('$')) return;
    const fs::path folder = code_.folder() / path;
    code_.add(folder);
    if (variable == "PYTHONPATH") code_.add_search_folder(folder, "");
    if (variable != "PATH" || !code_.contains(folder)) return;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (entry.is_regular_file(missing)) code_.add(entry.path());
    }
  }

  /// `pip install -e` makes a Python outside the workspace import from inside it.
  void add_editable_installs() {
    const fs::path program = command_.argv().front();
    const std::string script = read_or_empty(program);
    const bool is_python_script =
        script.starts_with("#!") && contains(script.substr(0, script.find('\n')), "python");
    if (!command_.is(Kind::python) && !is_python_script) return;
    std::string text = join(command_.argv(), " ") + " " + (is_python_script ? script : "");
    if (command_.script_index() < command_.argv().size())
      text += " " + read_or_empty(plan_.folder / command_.argv()[command_.script_index()]);
    for (const fs::path& prefix :
         {program.parent_path().parent_path(), real_path(program).parent_path().parent_path(),
          fs::path(value_of(plan_.environment, "HOME")) / ".local"})
      code_.add_editable_installs(prefix, text);
  }

  void add_what_launchers_load() {
    std::vector<std::string> words = command_.shell_words();
    for (const std::string& argument : plan_.argv) {
      for (const std::string_view word : words_in(argument)) words.emplace_back(word);
    }
    const bool runs_python = std::ranges::any_of(words, [](const std::string& word) {
      const Launcher* launcher = find_launcher(word);
      return launcher != nullptr &&
             (launcher->kind == Kind::python || launcher->names.front() == "uv");
    });
    if (runs_python) code_.add_search_folder(code_.folder(), "");
    for (const std::string& word : words) {
      code_.add_for_launcher(word);
      if (runs_python) code_.add_module(code_.folder(), word);
    }
    if (command_.is(Kind::interpreter) ||
        (command_.is(Kind::runner) && (has_project_ || std::ranges::count(words, "run") > 0)))
      code_.add(code_.folder());
  }

  bool runs_other_launcher() const {
    const std::string arguments = join(std::span(plan_.argv).subspan(1), " ");
    return std::ranges::any_of(words_in(arguments), find_launcher);
  }

  void keep_workspace_out() {
    plan_.advice =
        "It was started without access to the code in the workspace. If it needs that code, or "
        "that working folder, add \"cwd\": \".\" to its entry.";
    const std::size_t script = command_.script_index();
    if (command_.is(Kind::python) && script < plan_.argv.size()) return use_safe_path(script);
    if (fs::path(plan_.argv.front()).filename() == "npx" && !runs_other_launcher()) {
      plan_.environment["npm_config_script_shell"] = context_.cache / kNpxShellName;
      plan_.environment["TENON_SERVER_FOLDER"] = plan_.folder;
    }
    for (std::size_t i = 1; i < plan_.argv.size(); ++i) make_absolute_if_path(i);
    const std::string name = sha256((context_.workspace / config_.name).native()).substr(0, 16);
    plan_.folder = code_.contains(context_.cache) ? "/" : context_.cache / "folders" / name;
  }

  void make_absolute_if_path(std::size_t index) {
    std::string& word = plan_.argv[index];
    const std::size_t start = word.starts_with('-') ? word.find('=') + 1 : 0;
    const std::string path = word.substr(start);
    const bool is_relative = path == "." || path.starts_with("./") || path.starts_with("../");
    // A bare word could be a package's name, which a new folder must not be able to replace.
    const bool is_file = index > command_.operand_index() && contains(path, ".") &&
                         fs::is_regular_file(real_path(plan_.folder / path));
    const bool is_data = !command_.is(Kind::shell) && (is_file || command_.is_data_path(index));
    if (is_data || (is_relative && !contains(path, " ")))
      word = word.substr(0, start) + (plan_.folder / path).lexically_normal().string();
  }

  void use_safe_path(std::size_t option) {
    std::vector<std::string>& argv = plan_.argv;
    const char mode = command_.python_mode(argv[option]);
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
  LaunchPlan plan_ = as_configured(config_, context_);
  const ServerCommand command_{plan_.argv, plan_.folder};
  WorkspaceCode code_{context_.workspace, plan_.folder};
  bool has_project_ = false;  ///< An option names a folder or a package in the workspace.
};

}  // namespace

LaunchPlan plan_launch(const ServerConfig& config, const LaunchContext& context) {
  return Planner(config, context).plan();
}

void prepare_launch(const LaunchPlan& plan, const LaunchContext& context) {
  if (plan.folder.parent_path() == context.cache / "folders") make_private_folders(plan.folder);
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
