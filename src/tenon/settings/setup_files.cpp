#include "tenon/settings/setup_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/settings/hook_code.hpp"
#include "tenon/settings/hook_file.hpp"

namespace tenon {
namespace {

Json parse_settings(std::string_view bytes) {
  const std::string text = decode_marked(bytes);
  Json settings = is_blank(text) ? Json::object() : parse_json(text);
  if (!settings.is_object()) throw JsonError("it must be one JSON object");
  return settings;
}

bool is_same_hook(const HookCommand& one, const HookCommand& other) {
  return std::tie(one.event, one.matcher, one.condition, one.command, one.arguments,
                  one.file.project) == std::tie(other.event, other.matcher, other.condition,
                                                other.command, other.arguments, other.file.project);
}

class SetupReader {
 public:
  explicit SetupReader(const SetupSources& sources) : sources_(sources), setup_{sources.folders} {}

  UserSetup read() && {
    const SetupFolders& folders = sources_.folders;
    const fs::path& workspace = sources_.workspace;
    const fs::path users_hooks = folders.tenon / "hooks.json";
    read_own({users_hooks, Dialect::tenon, workspace, true},
             read_small_file(users_hooks).value_or(""));
    const TrustSubject& own = sources_.workspace_folder;
    if (const auto found = own.files.find("hooks.json"); found != own.files.end())
      read_own({own.path / found->first, Dialect::tenon, workspace}, found->second);

    for (const auto& [file, settings] : read_others()) {
      add_rules(file, settings);
      if (!has_disabled_hooks_ && !member(settings, "hooks").empty())
        import_hooks(file, member(settings, "hooks"));
    }
    if (!untrusted_.empty())
      setup_.notices.push_back(
          fmt::format("These are left out, because they are not trusted or have changed: {}. "
                      "`tenon trust` shows and trusts them.",
                      join(untrusted_, "; ")));
    return std::move(setup_);
  }

 private:
  void read_own(const SetupFile& file, const std::string& bytes) {
    try {
      const Json settings = parse_settings(bytes);
      if (member(settings, "disableAllHooks") == true) return;
      add_hooks(read_hooks(settings.contains("hooks") ? member(settings, "hooks") : settings, file,
                           sources_.folders),
                file);
    } catch (const JsonError& error) {
      throw config_error("{} can't be read: {}.", file.path.string(), error.what());
    }
  }

  std::vector<SetupFile> other_files() const {
    const SetupFolders& folders = sources_.folders;
    std::vector<SetupFile> files = {
        {folders.claude / "settings.json", Dialect::claude, sources_.workspace, true},
        {folders.codex / "hooks.json", Dialect::codex, sources_.workspace, true}};
    for (const fs::path& project : std::set{sources_.repository, sources_.workspace}) {
      files.push_back({project / ".claude/settings.json", Dialect::claude, project});
      files.push_back({project / ".claude/settings.local.json", Dialect::claude, project});
      files.push_back({project / ".codex/hooks.json", Dialect::codex, project});
    }
    return files;
  }

  std::vector<std::pair<SetupFile, Json>> read_others() {
    std::vector<std::pair<SetupFile, Json>> found;
    std::set<fs::path> seen;  // The workspace may be the home folder.
    for (const SetupFile& file : other_files()) {
      try {
        const auto bytes = file.path.is_absolute() && seen.insert(file.path).second
                               ? read_small_file(file.path)
                               : std::nullopt;
        if (!bytes) continue;
        const Json& settings = found.emplace_back(file, parse_settings(*bytes)).second;
        if (member(settings, "disableAllHooks") != true) continue;
        has_disabled_hooks_ = true;
        setup_.left_out.push_back({"hook", "Those of other agents",
                                   fmt::format("{} sets disableAllHooks.", file.path.string()),
                                   false});
      } catch (const std::runtime_error& error) {
        setup_.notices.push_back(
            fmt::format("{} is left out, with its rules and hooks. It can't be read: {}.",
                        file.path.string(), error.what()));
        setup_.left_out.push_back(
            {"settings", file.path, fmt::format("It can't be read: {}.", error.what()), false});
      }
    }
    return found;
  }

  void pin(const fs::path& path) {
    if (is_beneath(path, sources_.workspace) && std::ranges::count(setup_.pinned, path) == 0)
      setup_.pinned.push_back(path);
  }

  /// Each part has a record of its own, so that a new allow rule does not turn the hooks off.
  bool is_trusted(const SetupFile& file, const std::string& part, TrustSubject subject,
                  const std::vector<std::string>& lines, const std::string& kind) {
    subject.path = fmt::format("{} ({})", file.path.string(), part);
    if (sources_.is_trusted(subject, fmt::format("{} has {}:\n  {}\n", file.path.string(), part,
                                                 join(lines, "\n  "))))
      return true;
    untrusted_.push_back(fmt::format("the {} in {}", part, file.path.string()));
    for (const std::string& line : lines)
      setup_.left_out.push_back({kind, fmt::format("{}, from {}", line, file.path.string()),
                                 "It is not trusted. Run `tenon trust`.", false});
    return false;
  }

  void add_rules(const SetupFile& file, const Json& settings) {
    using Kind = ImportedRule::Kind;
    for (const auto& [kind, key] :
         {std::pair(Kind::deny, "deny"), {Kind::ask, "ask"}, {Kind::allow, "allow"}}) {
      std::vector<std::string> texts;
      for (const Json& rule : member(member(settings, "permissions"), key))
        texts.emplace_back(rule.is_string() ? trim(rule.get_ref<const std::string&>())
                                            : to_text(rule));
      if (texts.empty() ||
          (kind == Kind::allow &&
           !is_trusted(file, "allow rules", {{}, {{"", to_text(texts)}}}, texts, "rule")))
        continue;
      for (std::string& text : texts) setup_.rules.push_back({kind, std::move(text), file});
      pin(file.path);
    }
  }

  /// Trust covers the scripts in the agent's own folder. The project's other code changes daily,
  /// and runs confined.
  void import_hooks(const SetupFile& file, const Json& events) {
    HookFile found = read_hooks(events, file, sources_.folders);
    TrustSubject subject{{}, {{"", to_text(events)}}};
    std::vector<std::string> lines;
    std::set<fs::path> covered = {file.path};
    for (const HookCommand& hook : found.hooks) {
      lines.push_back(describe(hook));
      covered.insert(hook.files.folders.begin(), hook.files.folders.end());
      for (const fs::path& script : hook.files.scripts) {
        if (is_beneath(script, file.path.parent_path())) covered.insert(script);
      }
    }
    try {
      for (const fs::path& path : covered) {
        for (const fs::path& script : scripts_within(path))
          subject.files[script] = read_or_empty(script);
      }
    } catch (const ToolError& error) {
      return setup_.notices.push_back(
          fmt::format("The hooks in {} are left out. {}", file.path.string(), error.what()));
    }
    if (!lines.empty() && !is_trusted(file, "hooks", std::move(subject), lines, "hook")) {
      std::ranges::move(found.left_out, std::back_inserter(setup_.left_out));
      return;
    }
    for (const fs::path& path : covered) pin(path);
    add_hooks(std::move(found), file);
  }

  void add_hooks(HookFile found, const SetupFile& file) {
    for (HookCommand& hook : found.hooks) {
      if (std::ranges::none_of(setup_.hooks,
                               [&](auto& other) { return is_same_hook(hook, other); }))
        setup_.hooks.push_back(std::move(hook));
    }
    if (file.dialect != Dialect::tenon && !found.left_out.empty())
      setup_.notices.push_back(fmt::format(
          "A part of the hooks in {} is left out. `tenon doctor` says which.", file.path.string()));
    for (SetupItem& item : found.left_out) {
      if (file.dialect == Dialect::tenon)
        setup_.notices.push_back(fmt::format("Left out: {}. {}", item.description, item.remark));
      setup_.left_out.push_back(std::move(item));
    }
  }

  const SetupSources& sources_;
  UserSetup setup_;
  std::vector<std::string> untrusted_;
  bool has_disabled_hooks_ = false;
};

void add_unread_keys(const fs::path& file, std::vector<SetupItem>& items) {
  const Json settings = json_or_null(without_bom(read_or_empty(file)));
  if (!settings.is_object()) return;
  std::vector<std::string> keys;
  for (const auto& [key, value] : settings.items()) {
    if (key != "hooks" && key != "permissions" && key != "disableAllHooks" && key != "$schema")
      keys.push_back(key);
  }
  for (const auto& [key, value] : member(settings, "permissions").items()) {
    if (key != "allow" && key != "ask" && key != "deny") keys.push_back("permissions." + key);
  }
  if (!keys.empty())
    items.push_back({"settings", fmt::format("{}, from {}", join(keys, ", "), file.string()),
                     "tenon reads only the hooks and the rules there.", false});
}

}  // namespace

SetupFolders setup_folders(const Environment& environment, const fs::path& config) {
  const fs::path home = value_of(environment, "HOME");
  const auto folder = [&](std::string_view variable, std::string_view usual) {
    fs::path set = value_of(environment, variable);
    if (set.is_absolute()) return set;
    return home.is_absolute() ? home / usual : fs::path();
  };
  return {home.is_absolute() ? home : fs::path(), config, folder("CLAUDE_CONFIG_DIR", ".claude"),
          folder("CODEX_HOME", ".codex")};
}

UserSetup read_setup_files(const SetupSources& sources) { return SetupReader(sources).read(); }

std::vector<SetupItem> unread_setup(const fs::path& workspace, const SetupFolders& folders) {
  constexpr const char* kUseInstructions =
      "Import its files from AGENTS.md or CLAUDE.md, with @path.";
  constexpr const char* kUseConfig =
      "Put your model, MCP servers and hooks in tenon's own settings.";
  std::vector<SetupItem> items;
  const auto add = [&](const fs::path& path, const std::string& advice) {
    if (path.is_absolute() && path_exists(path))
      items.push_back({"settings", path, "tenon does not read it. " + advice, false});
  };
  for (const fs::path& claude : std::set{folders.claude, workspace / ".claude"}) {
    if (claude.empty()) continue;
    add_unread_keys(claude / "settings.json", items);
    add_unread_keys(claude / "settings.local.json", items);
    add(claude / "rules", kUseInstructions);
    add(claude / "output-styles", kUseInstructions);
    add(claude / "plugins",
        "Copy a plugin's skills, commands and agents to the folders beside it.");
  }
  add(folders.home / ".claude.json",
      "Put its MCP servers in .mcp.json, or in tenon's own settings.");
  for (const fs::path& codex : std::set{folders.codex, workspace / ".codex"}) {
    add(codex / "config.toml", kUseConfig);
    add(codex / "rules", "Write its rules as `allow` and `deny` in tenon's own settings.");
  }
  return items;
}

}  // namespace tenon
