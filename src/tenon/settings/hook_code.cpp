#include "tenon/settings/hook_code.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using WordList = std::initializer_list<std::string_view>;

bool is_script(const fs::path& path) {
  const WordList endings = {".sh",  ".bash", ".zsh", ".py", ".js",
                            ".mjs", ".cjs",  ".ts",  ".rb", ".pl"};
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  return fs::is_regular_file(status) &&
         (std::ranges::count(endings, path.extension().native()) > 0 ||
          (status.permissions() & fs::perms::owner_exec) != fs::perms::none);
}

bool is_interpreter(const std::string& word) {
  constexpr std::string_view kNames = ". source sh bash zsh node bun deno tsx npx uv ruby perl";
  const std::string name = fs::path(word).filename();
  return name.starts_with("python") || std::ranges::count(split(kNames, ' '), name) > 0;
}

/// With `.` for the project's folder and `~` for the home folder, so that no variable is left.
std::string with_plain_folders(std::string text) {
  for (const std::string name : {"CLAUDE_PROJECT_DIR", "TENON_PROJECT_DIR", "HOME"}) {
    for (const std::string& form : {"${" + name + ":-.}", "${" + name + "}", "$" + name})
      text = replace_all(std::move(text), form, name == "HOME" ? "~" : ".");
  }
  return replace_all(std::move(text), "$(git rev-parse --show-toplevel)", ".");
}

std::vector<fs::path> scripts_of(const HookCommand& hook, const fs::path& home) {
  std::string line = hook.arguments ? shell_quote(hook.command) : hook.command;
  for (const std::string& word : hook.arguments.value_or(ShellWords()))
    line += " " + shell_quote(word);
  std::vector<fs::path> scripts;
  for (const ShellWords& words : possible_commands(with_plain_folders(line))) {
    for (const std::string& word : words) {
      const fs::path path =
          (word.starts_with("~/") ? home / word.substr(2) : hook.file.project / word)
              .lexically_normal();
      const bool is_found = is_script(path);
      if (is_found && std::ranges::count(scripts, path) == 0) scripts.push_back(path);
      if (!is_interpreter(words.front()) || (is_found && &word != words.data())) break;
    }
  }
  return scripts;
}

/// A script's helpers lie beside it, or in a folder with a usual name.
std::vector<fs::path> code_folders(const fs::path& top, const std::vector<fs::path>& scripts) {
  std::set<fs::path> folders = {top / "hooks"};
  for (const fs::path& script : scripts) {
    if (!is_beneath(script, top)) continue;
    if (script.parent_path() != top) folders.insert(script.parent_path());
    for (const char* name : {"scripts", "lib", "utils"}) folders.insert(top / name);
  }
  std::vector<fs::path> outermost;
  for (const fs::path& folder : folders) {
    if (path_exists(folder) && (outermost.empty() || !is_beneath(folder, outermost.back())))
      outermost.push_back(folder);
  }
  return outermost;
}

/// Such as `~/.claude/blocklist.txt`. The agent's own credentials and history are never included.
void add_named_files(std::string_view text, const fs::path& top, std::vector<fs::path>& files) {
  const WordList own = {"auth.json", "history.jsonl", "settings.json", "config.toml", "key.json"};
  const std::string mark = top.filename().string() + "/";
  const auto ends_name = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 && c != '.' && c != '_' && c != '-' && c != '/';
  };
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(at += mark.size());
    const std::string name(rest.begin(), std::ranges::find_if(rest, ends_name));
    std::error_code missing;
    if (!name.starts_with('/') && !contains("/" + name, "/.") &&
        std::ranges::count(own, name) == 0 && fs::is_regular_file(top / name, missing))
      files.push_back(top / name);
  }
}

}  // namespace

HookFiles files_of(const HookCommand& hook, const fs::path& home) {
  const fs::path top = hook.file.path.parent_path();
  HookFiles files{scripts_of(hook, home)};
  files.folders = code_folders(top, files.scripts);
  std::string text = hook.command + " " + join(hook.arguments.value_or(ShellWords()), " ");
  for (const fs::path& script : files.scripts) text += "\n" + read_or_empty(script);
  if (hook.file.is_users && hook.file.dialect != Dialect::tenon)
    add_named_files(text, top, files.data);
  files.sets_variables = contains(text, "CLAUDE_ENV_FILE");
  return files;
}

std::vector<fs::path> scripts_within(const fs::path& path) {
  constexpr std::size_t kMaxEntries = 10'000;
  if (is_script(path)) return {path};
  std::vector<fs::path> scripts;
  std::size_t entries = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name == "node_modules" || name == ".venv" || name == ".git")
      entry.disable_recursion_pending();
    if (is_script(entry->path()) && !name.native().ends_with('~')) scripts.push_back(entry->path());
    if (++entries > kMaxEntries)
      throw tool_error("{} has more than {} entries.", path.string(), kMaxEntries);
  }
  return scripts;
}

}  // namespace tenon
