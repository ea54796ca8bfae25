#include "tenon/tools/claude/tool_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tenon/core/make_error.hpp"
#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool_source.hpp"
#include "tenon/os/files.hpp"

namespace tenon::claude {
namespace {

namespace fs = std::filesystem;

/// Lists are words with a space between them.
struct Counterpart {
  std::string_view tool;
  std::string_view names;
  std::string_view fields = {};  ///< Each is `ours=theirs`, or one word if the name is the same.
};

constexpr auto kCounterparts = std::to_array<Counterpart>({
    {"bash", "Bash", "command timeout background=run_in_background"},
    {"run_command", "Bash", "timeout"},
    {"read_file", "Read NotebookRead", "path=file_path offset limit pages"},
    {"write_file", "Write apply_patch", "path=file_path content"},
    {"edit_file", "Edit MultiEdit NotebookEdit apply_patch",
     "path=file_path old_text=old_string new_text=new_string replace_all"},
    {"find_files", "Glob", "pattern path"},
    {"list_files", "LS", "path"},
    {"search_files", "Grep",
     "query=pattern path glob ignore_case=-i context=-C max_results=head_limit"},
    {"web_fetch", "WebFetch", "url"},
    {"task", "Agent Task spawn_agent", "prompt agent=subagent_type"},
    {"todo", "TodoWrite", "items=todos"},
    {"skill", "Skill", "name=skill"},
});

constexpr std::string_view kMcpPrefix = "mcp__";
constexpr double kMillisecondsPerSecond = 1000;

const Counterpart* counterpart_of(const std::string& tool, const std::string& source) {
  const auto* found = std::ranges::find(kCounterparts, tool, &Counterpart::tool);
  return found == kCounterparts.end() || kind_of_source(source) != SourceKind::built_in ? nullptr
                                                                                        : found;
}

std::vector<std::pair<std::string, std::string>> fields_of(const Counterpart& row) {
  std::vector<std::pair<std::string, std::string>> fields;
  for (const std::string_view field : split(row.fields, ' ')) {
    const std::vector<std::string_view> sides = split(field, '=');
    if (!field.empty()) fields.emplace_back(sides.front(), sides.back());
  }
  return fields;
}

void rename_field(Json& object, const std::string& from, const std::string& to) {
  if (from == to || !object.contains(from)) return;
  Json value = std::move(object[from]);
  object.erase(from);
  object[to] = std::move(value);
}

void rename_in_items(Json& arguments, const std::string& from, const std::string& to,
                     const std::string& old_status, const std::string& new_status) {
  if (!member(arguments, "items").is_array()) return;
  for (Json& item : arguments["items"]) {
    rename_field(item, from, to);
    if (member(item, "status") == old_status) item["status"] = new_status;
  }
}

std::string command_among(const std::vector<Effect>& effects) {
  const auto found = std::ranges::find(effects, Effect::Kind::command, &Effect::kind);
  return found == effects.end() ? "" : found->target;
}

/// `//a` is absolute, and `/a` starts at the project, or at the folder of a user's file.
std::string path_pattern(std::string_view pattern, const SetupFile& file, const fs::path& home) {
  if (pattern.starts_with('!')) throw ToolError("A pattern can't be negated.");
  if (pattern.starts_with("//")) return std::string(pattern.substr(1));
  if (pattern == "~" || pattern.starts_with("~/"))
    return home.string() + std::string(pattern.substr(1));
  if (pattern.starts_with('/'))
    return (file.is_users ? file.path.parent_path() : file.project).string() + std::string(pattern);
  const bool is_anchored = contains(pattern.substr(0, pattern.size() - 1), "/");
  return (file.project / (is_anchored ? "" : "**") / pattern).lexically_normal();
}

/// `ls:*` is an older way to write `ls *`.
std::string command_pattern(std::string_view pattern) {
  if (!pattern.ends_with(":*")) return std::string(pattern);
  const std::string start(trim(pattern.substr(0, pattern.size() - 2)));
  return start + " *";
}

std::vector<std::string> patterns_for(std::string_view name, std::string_view pattern,
                                      const ImportedRule& rule, const fs::path& home) {
  const bool tightens = rule.kind != ImportedRule::Kind::allow;
  const std::initializer_list<std::string_view> for_paths = {
      "Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep", "LS"};
  if (name == "Bash") {
    // Claude Code's own versions differ on whether `npm run test:*` covers `npm run test:unit`.
    if (tightens && pattern.ends_with(":*"))
      return {command_pattern(pattern), std::string(pattern)};
    return {command_pattern(pattern)};
  }
  if (name == "WebFetch" && pattern.starts_with("domain:")) return {std::string(pattern.substr(7))};
  if (std::ranges::count(for_paths, name) == 0)
    throw ToolError("tenon's rules have no such pattern.");
  std::vector<std::string> patterns = {path_pattern(pattern, rule.file, home)};
  // Those that tighten also match a path such as `secrets/**` at any depth.
  if (tightens && pattern.find_first_of("/~") != 0 && !pattern.starts_with("./") &&
      !pattern.starts_with("../") && contains(pattern, "/"))
    patterns.front() = (rule.file.project / "**" / pattern).string();
  return patterns;
}

std::vector<std::string> tools_of_rule(std::string_view name, bool has_pattern,
                                       ImportedRule::Kind kind) {
  const bool tightens = kind != ImportedRule::Kind::allow;
  const bool only_reads = name == "Read" || name == "Glob" || name == "Grep" || name == "LS";
  // An allow rule that names a secret file would reveal it.
  if (only_reads && !tightens)
    throw ToolError("Reading needs no approval. For another folder, use read_dir.");
  if (name == "Read" && has_pattern)
    return {"read_file",  "outline", "path_info",  "search_files", "find_files",
            "list_files", "skill",   "write_file", "edit_file"};
  if (name == "Edit" || (name == "Write" && has_pattern && tightens))
    return {"write_file", "edit_file"};
  std::vector<std::string> tools = tools_named(name);
  if (tools.front() == name && name != "*") throw UnknownTool();
  return tools;
}

}  // namespace

std::vector<std::string> names_for(const std::string& tool, const std::string& source) {
  const Counterpart* row = counterpart_of(tool, source);
  if (row == nullptr)
    return {kind_of_source(source) == SourceKind::mcp_server ? std::string(kMcpPrefix) + tool
                                                             : tool};
  const std::vector<std::string_view> names = split(row->names, ' ');
  return {names.begin(), names.end()};
}

std::vector<std::string> tools_named(std::string_view name) {
  if (name.starts_with(kMcpPrefix)) {
    const std::string rest(name.substr(kMcpPrefix.size()));
    return {contains(rest, "__") ? rest : rest + "__*"};
  }
  std::vector<std::string> tools;
  for (const Counterpart& row : kCounterparts) {
    if (std::ranges::count(split(row.names, ' '), name) > 0) tools.emplace_back(row.tool);
  }
  if (name == "Read") tools.insert(tools.end(), {"outline", "path_info"});
  if (name == "Glob") tools.emplace_back("list_files");
  if (tools.empty()) tools.emplace_back(name);
  return tools;
}

bool is_entry_about(const std::string& entry, const std::string& tool) {
  return std::ranges::any_of(tools_named(entry.substr(0, entry.find('('))),
                             [&](auto& pattern) { return matches_glob(pattern, tool); });
}

Json to_tool_input(const HookInput& call, const fs::path& root, const fs::path& home) {
  const Counterpart* row = counterpart_of(call.tool, call.tool_source);
  Json input = call.arguments;
  if (row == nullptr) return input;
  if (const std::string path = string_member(input, "path"); !path.empty())
    input["path"] =
        (path.starts_with("~/") ? home / path.substr(2) : root / path).lexically_normal().string();
  if (member(input, "timeout").is_number())
    input["timeout"] = std::llround(input["timeout"].get<double>() * kMillisecondsPerSecond);
  if (call.tool == "run_command") {
    input.erase("args");
    input["command"] = command_among(call.effects);
  }
  rename_in_items(input, "text", "content", "done", "completed");
  for (const auto& [ours, theirs] : fields_of(*row)) rename_field(input, ours, theirs);
  return input;
}

Json from_tool_input(const HookInput& call, Json input) {
  if (!input.is_object()) throw ToolError("`updatedInput` must be an object.");
  const Counterpart* row = counterpart_of(call.tool, call.tool_source);
  if (row == nullptr) return input;
  Json arguments = call.arguments;
  for (const auto& [ours, theirs] : fields_of(*row)) {
    rename_field(input, theirs, ours);
    arguments.erase(ours);
  }
  if (member(input, "timeout").is_number())
    input["timeout"] =
        std::llround(std::ceil(input["timeout"].get<double>() / kMillisecondsPerSecond));
  if (call.tool == "run_command" && input.contains("command")) {
    const std::string command = string_member(input, "command");
    const auto parts = parse_plain_command(command);
    input["args"] =
        parts && parts->size() == 1 ? parts->front() : ShellWords{"bash", "-c", command};
    input.erase("command");
  }
  rename_in_items(input, "content", "text", "completed", "done");
  arguments.update(input);
  return arguments;
}

Json to_tool_response(const HookInput& call, const Json& tool_input) {
  const std::string name = names_for(call.tool, call.tool_source).front();
  const std::string path = string_member(tool_input, "file_path");
  if (name == "Bash")
    return {{"stdout", call.text}, {"stderr", ""}, {"interrupted", false}, {"isImage", false}};
  if (name == "Read")
    return {{"type", "text"}, {"file", {{"filePath", path}, {"content", call.text}}}};
  if (name == "Write" || name == "Edit")
    return {{"filePath", path}, {"success", true}, {"result", call.text}};
  if (name.starts_with(kMcpPrefix)) return Json::array({{{"type", "text"}, {"text", call.text}}});
  return {{"result", call.text}};
}

std::string from_tool_response(const Json& response) {
  if (response.is_string()) return response;
  if (response.is_array()) {
    std::vector<std::string> texts;
    for (const Json& block : response) texts.push_back(from_tool_response(block));
    return join(texts, "\n");
  }
  if (response.contains("stdout"))
    return string_member(response, "stdout") + string_member(response, "stderr");
  for (const char* key : {"file", "content", "text", "result", "output"}) {
    if (response.contains(key)) return from_tool_response(member(response, key));
  }
  return to_text(response);
}

std::optional<std::pair<std::string, std::string>> denied_definition(const ImportedRule& rule) {
  const std::size_t open = rule.text.find('(');
  if (rule.kind != ImportedRule::Kind::deny || open == std::string::npos ||
      !rule.text.ends_with(')'))
    return std::nullopt;
  const std::string tool = rule.text.substr(0, open);
  std::string name = ascii_lower(trim(rule.text.substr(open + 1, rule.text.size() - open - 2)));
  if (name.ends_with(":*") || name.ends_with(" *")) name.resize(name.size() - 2);
  if (tool == "Skill") return std::pair("skill", name);
  if (tool == "Agent" || tool == "Task") return std::pair("agent", name);
  return std::nullopt;
}

std::vector<std::string> translate_rule(const ImportedRule& rule, const fs::path& home) {
  const std::string_view text = rule.text;
  const std::size_t open = std::min(text.find('('), text.size());
  const std::string_view name = trim(text.substr(0, open));
  if (name.empty() || (open < text.size() && !text.ends_with(')')))
    throw ToolError("Write Tool, or Tool(pattern).");
  std::string_view pattern =
      open == text.size() ? "" : trim(text.substr(open + 1, text.size() - open - 2));
  if (pattern == "*") pattern = "";
  std::vector<std::string> tools = tools_of_rule(name, !pattern.empty(), rule.kind);
  if (pattern.empty()) return tools;
  std::vector<std::string> rules;
  for (const std::string& translated : patterns_for(name, pattern, rule, home)) {
    for (const std::string& tool : tools) rules.push_back(fmt::format("{}:{}", tool, translated));
  }
  return rules;
}

}  // namespace tenon::claude
