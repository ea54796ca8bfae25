#include "tenon/mcp/server_command.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon::mcp {
namespace {

using Kind = Launcher::Kind;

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

/// A runner's own options that take a path.
bool takes_project(std::string_view option) {
  return takes_code(option) ||
         is_one_of(option, {"-C", "-f", "-p", "--dir", "--cwd", "--file", "--python"});
}

/// An unknown program, such as `setsid` or `op run`, counts as `env` if an argument is a launcher.
const Launcher* launcher_of(const std::vector<std::string>& argv) {
  for (const fs::path& program : {fs::path(argv.front()), real_path(argv.front())}) {
    if (const Launcher* launcher = find_launcher(program.native())) return launcher;
  }
  const bool is_wrapper = std::ranges::any_of(argv, [](const std::string& word) {
    const Launcher* inner = find_launcher(word);
    return inner != nullptr && !inner->builds_project;  // Those have names such as `go` and `task`.
  });
  return is_wrapper ? find_launcher("env") : nullptr;
}

}  // namespace

ServerCommand::ServerCommand(std::vector<std::string> words, fs::path folder)
    : argv_(std::move(words)), folder_(std::move(folder)), launcher_(launcher_of(argv_)) {}

/// In a group of Python's options, the first letter that takes a value.
std::size_t ServerCommand::python_letter(std::string_view option) const {
  return is(Kind::python) && option.starts_with('-') ? option.find_first_not_of("bBdEiIOPqsSuv", 1)
                                                     : std::string_view::npos;
}

char ServerCommand::python_mode(std::string_view option) const {
  const std::size_t at = python_letter(option);
  return at < option.size() && (option[at] == 'm' || option[at] == 'c') ? option[at] : '\0';
}

std::size_t ServerCommand::script_index() const {
  std::size_t at = 1;
  for (; at < argv_.size() && argv_[at].starts_with('-') && python_mode(argv_[at]) == 0; ++at) {
    const std::string& option = argv_[at];
    if (is(Kind::python)
            ? python_letter(option) == option.size() - 1 || option == "--check-hash-based-pycs"
            : takes_code(option))
      ++at;
  }
  return at;
}

std::size_t ServerCommand::operand_index() const {
  std::size_t at = 1;
  while (at < argv_.size() &&
         (argv_[at].starts_with('-') || is_one_of(argv_[at], {"run", "exec", "dlx", "tool", "x"})))
    at += takes_project(argv_[at]) ? 2U : 1U;
  return at;
}

/// The option that the argument is the value of: `--name` for `--name=value` and `--name value`.
std::string_view ServerCommand::option_of(std::size_t index) const {
  const std::string_view word = argv_[index];
  if (word.starts_with('-')) return contains(word, "=") ? word.substr(0, word.find('=')) : "";
  return argv_[index - 1].starts_with('-') ? std::string_view(argv_[index - 1]) : "";
}

bool ServerCommand::is_project(std::size_t index) const {
  if (!is(Kind::runner)) return launcher_ != nullptr && takes_code(option_of(index));
  const std::string& word = argv_[index];
  const bool is_own = index <= operand_index() || launcher_->builds_project;
  return takes_code(option_of(index)) ||
         (is_own &&
          (takes_project(option_of(index)) || word.starts_with('.') || word.starts_with('/')));
}

bool ServerCommand::is_script(std::size_t index) const {
  return launcher_ != nullptr && !is(Kind::runner) && index == script_index();
}

bool ServerCommand::is_data_path(std::size_t index) const {
  const std::string_view option = option_of(index);
  const std::string_view kind = option.substr(option.rfind('-') + 1);
  const std::string& word = argv_[index];
  return index > operand_index() && !contains(word, "://") && !contains(word, "~") &&
         (is_one_of(kind, {"path", "file", "dir", "folder"}) ||
          (is_one_of(kind, {"repo", "repository", "root", "db"}) &&
           path_exists(folder_ / word.substr(word.find('=') + 1))));
}

std::string ServerCommand::shell_text() const {
  std::string text = is(Kind::shell) ? join(std::span(argv_).subspan(1), " ") : "";
  const bool has_script = is(Kind::shell) && script_index() < argv_.size();
  if (has_script) text += "\n" + read_or_empty(folder_ / argv_[script_index()]);
  const std::string program = read_or_empty(argv_.front());
  const std::string_view first_line = std::string_view(program).substr(0, program.find('\n'));
  if ((launcher_ == nullptr || is(Kind::shell)) && first_line.starts_with("#!") &&
      contains(first_line, "sh"))
    text += "\n" + program;
  return text;
}

std::vector<std::string> ServerCommand::shell_words() const {
  const std::string text = shell_text();
  const std::vector<std::string_view> words = words_in(text);
  return {words.begin(), words.end()};
}

bool ServerCommand::searches_folder() const {
  const std::span arguments = std::span(argv_).subspan(1);
  const std::size_t script = script_index();
  if (is(Kind::runner) ||
      (argv_.front().ends_with("/docker") && std::ranges::count(arguments, "compose") > 0))
    return true;
  if (is(Kind::python)) return script >= argv_.size() || python_mode(argv_[script]) != 0;
  if (is(Kind::node) || is(Kind::interpreter)) {
    const auto loads = [](const std::string& option) {
      return is_one_of(option, {"-e", "-p", "--eval", "--print", "--run"}) ||
             (option != "-jar" && takes_code(option.substr(0, option.find('='))));
    };
    return script >= argv_.size() || !path_exists(folder_ / argv_[script]) ||
           std::ranges::any_of(arguments.first(script - 1), loads);
  }
  return std::ranges::any_of(shell_words(), [](const std::string& word) {
    const Launcher* inner = find_launcher(word);
    return inner != nullptr && inner->kind != Kind::shell;
  });
}

}  // namespace tenon::mcp
