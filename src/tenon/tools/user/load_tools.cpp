#include "tenon/tools/user/load_tools.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/user/python_tools.hpp"
#include "tenon/tools/user/tool_header.hpp"
#include "tenon/tools/user/tool_program.hpp"

namespace tenon {
namespace {

bool is_binary_program(std::string_view content) { return content.starts_with("\177ELF"); }

bool may_hold_tools(const std::string& name) {
  const std::string ending = ascii_lower(fs::path(name).extension().native());
  const std::initializer_list<std::string_view> ignored = {
      ".md", ".txt", ".json", ".toml", ".csv", ".yaml", ".yml", ".bak", ".orig"};
  return !contains(name, "/") && !name.starts_with('_') && !name.starts_with('.') &&
         !name.ends_with('~') && std::ranges::count(ignored, ending) == 0;
}

/// The kernel and shells can't handle a BOM or CRLF, so a script runs without them.
void normalise_script(std::string& content) {
  if (is_binary_program(content)) return;
  if (encoding_of(content, "").bom.empty() && !is_valid_utf8(content)) {
    const std::size_t bad = make_valid_utf8(content).find(kReplacementMark);
    throw ToolFileError(split(std::string_view(content).substr(0, bad), '\n').size(),
                        "This is not UTF-8. Save the file as UTF-8.");
  }
  content = with_lf(decode_marked(content));
}

std::map<std::string, FileTools> read_tool_files(ToolFolder& folder, const ToolEnvironment& env,
                                                 const fs::path& cache,
                                                 const std::stop_token& stop) {
  std::map<std::string, FileTools> found;
  std::map<std::string, std::string> python;
  for (auto& [name, content] : folder.files) {
    if (!may_hold_tools(name)) continue;
    try {
      normalise_script(content);
      std::optional<UserTool> tool = read_tool_header(name, content);
      if (!tool && ascii_lower(name).ends_with(".py")) {
        python[name] = content;
      } else if (!tool) {
        throw ToolFileError(1, "It has no `# /// tool` header. A helper's name starts with `_`.");
      } else if (!content.starts_with("#!") && !is_binary_program(content)) {
        throw ToolFileError(1, "Its first line must say what runs it, such as #!/bin/sh.");
      } else {
        found[name].tools.push_back(std::move(*tool));
      }
    } catch (const ToolFileError& error) {
      found[name].errors.push_back(error);
    }
  }
  found.merge(describe_python(python, env, cache, stop));
  return found;
}

}  // namespace

void add_user_tools(Registry& registry, ToolFolder folder, ToolEnvironment& env,
                    const Environment& environment, const fs::path& cache,
                    const std::stop_token& stop) {
  const std::map<std::string, FileTools> files = read_tool_files(folder, env, cache, stop);
  const auto copies = std::make_shared<ToolCopies>(std::move(folder));
  const auto warn = [&](const std::string& file, std::size_t line, const std::string& message) {
    env.warn(warning(
        fmt::format("{}:{}: {}", (copies->original().path / file).string(), line, message)));
  };
  for (const auto& [file, declared] : files) {
    for (const ToolFileError& error : declared.errors) warn(file, error.line(), error.what());
    for (const UserTool& tool : declared.tools) {
      try {
        registry.add(confined_tool(tool, copies, env, environment));
      } catch (const std::invalid_argument& error) {
        const Tool* other = registry.find(tool.spec.name);
        warn(file, tool.line,
             error.what() +
                 (other == nullptr ? "" : fmt::format(" ({}) Rename this one.", other->source)));
      }
    }
  }
}

std::string tool_template(const std::string& name, bool is_python) {
  constexpr const char* kPython =
      R"py(# EFFECTS = ["write", "network"]  # Without these it only reads the workspace.
# ENV = ["SERVICE_KEY"]  # Secret variables that it needs.

def NAME(path: str, top: int = 3) -> list[str]:
    """Give the longest lines of a file.

    Args:
        path: The file, from the workspace's root.
        top: How many lines to give.
    """
    with open(path, encoding="utf-8") as file:
        return sorted(file.read().splitlines(), key=len, reverse=True)[:top]
)py";
  constexpr const char* kShell = R"sh(#!/bin/sh
# /// tool
# description = "Count the lines of a file."
# effects = []  # "write", "network"
# [args]
# path = { type = "string", description = "The file, from the workspace's root" }
# ///
wc -l < "$ARG_PATH"
)sh";
  return is_python ? replace_all(kPython, "NAME", name) : kShell;
}

}  // namespace tenon
