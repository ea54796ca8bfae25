#include "tenon/tools/support/project_instructions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/support/instruction_text.hpp"

namespace tenon {
namespace {

/// The words of a command that may be paths.
std::vector<std::string> paths_in_command(const std::string& command) {
  constexpr std::size_t kMaxPaths = 20;
  std::vector<std::string> paths;
  for (const ShellWords& words : possible_commands(command)) {
    for (const std::string& word : words) {
      const bool is_program = &word == words.data() && !contains(word, "/");
      if (paths.size() < kMaxPaths && !is_program && !word.starts_with('-')) paths.push_back(word);
    }
  }
  return paths;
}

}  // namespace

std::optional<ProjectInstructions::File> ProjectInstructions::read(const fs::path& path,
                                                                   bool is_users) const {
  const fs::path& root = env_.workspace.root();
  // A command could replace a file of the user's that lies in a writable folder with a link.
  is_users = is_users && (path.filename() == "AGENTS.md" || !env_.areas.is_exposed(path));
  const std::optional<fs::path> found = existing_spelling(root, path);
  std::error_code unreadable;
  if (!found || !fs::is_regular_file(root / *found, unreadable)) return std::nullopt;
  File file{*found, "", is_users};
  if (is_users) {
    file.text = read_instructions(env_, *found).value_or("");
  } else {
    const Place place = env_.areas.for_reading(found->native());
    file.name = place.name();
    if (!env_.may_read(file.name)) throw Refusal("A --deny rule forbids reading it.");
    file.text = read_instructions(place.tree(), place.path, env_.encoding);
  }
  if (ascii_lower(path.filename().native()).starts_with("claude"))
    file.text = without_block_comments(file.text);
  file.text = trim(file.text);
  return file.text.empty() ? std::nullopt : std::optional(file);
}

void ProjectInstructions::collect(const fs::path& path, bool is_users, int depth, Files& files) {
  std::optional<File> file;
  try {
    file = read(path, is_users);
    if (!file || std::ranges::count(files, file->name, &File::name) > 0) return;
    std::size_t bytes = file->text.size();
    for (const File& other : files) bytes += other.text.size();
    if (depth > kMaxImportDepth)
      throw tool_error("Imports can be at most {} levels deep.", kMaxImportDepth);
    if (files.size() == kMaxFiles || bytes > kMaxBytes)
      throw tool_error("Instructions can have at most {} files and {}.", kMaxFiles,
                       human_size(kMaxBytes));
  } catch (const std::runtime_error& error) {
    return warn_once(
        fmt::format("{} is left out. {}", path.lexically_normal().string(), error.what()));
  }
  files.push_back(*file);
  const fs::path home = value_of(env_.areas.workspace().paths.options().environment, "HOME");
  for (const std::string& import : imports_in(file->text)) {
    collect(import.starts_with("~/") ? home / import.substr(2)
                                     : fs::path(file->name).parent_path() / import,
            file->is_users, depth + 1, files);
  }
}

void ProjectInstructions::collect_folder(const fs::path& folder, Files& files) {
  for (const char* name : {"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"}) {
    const std::size_t known = files.size();
    collect(folder / name, false, 0, files);
    if (files.size() == known) continue;
    if (contains(name, "CLAUDE")) collect(folder / "CLAUDE.local.md", false, 0, files);
    return;
  }
}

std::string ProjectInstructions::load(const std::vector<fs::path>& users_files) {
  names_.clear();
  in_system_prompt_.clear();
  warnings_.clear();
  Files files;
  for (const fs::path& path : users_files) {
    if (files.empty()) collect(path, true, 0, files);
  }
  const fs::path& root = env_.workspace.root();
  std::vector<fs::path> folders = {""};
  for (fs::path above = root; env_.areas.repository() && above != env_.areas.repository()->top &&
                              above.has_relative_path();
       above = above.parent_path())
    folders.insert(folders.begin(), folders.front() / "..");
  for (const fs::path& folder : folders) collect_folder(folder, files);

  std::string joined;
  for (const File& file : files) {
    if (!in_system_prompt_.insert(file.text).second) continue;
    note_given(file);
    joined +=
        fmt::format("From the {} {}:\n{}\n\n", file.is_users ? "user's" : "workspace's",
                    file.is_users ? fs::path(file.name).filename().string() : file.name, file.text);
  }
  return joined;
}

std::set<fs::path> ProjectInstructions::folders_touched_by(const Action& action) const {
  std::vector<std::string> paths;
  for (const auto& [kind, target, only_fetches] : action.effects) {
    if ((kind == Effect::Kind::read || kind == Effect::Kind::write) && target != ".")
      paths.push_back(target);
    if (kind == Effect::Kind::command)
      std::ranges::move(paths_in_command(target), std::back_inserter(paths));
  }
  std::set<fs::path> folders;
  for (const std::string& path : paths) {
    try {
      const Place place = env_.areas.locate(path);
      // A dependency's file is for that project's own developers.
      if (place.name().starts_with('/') || is_in_dependency_folder(place.path.text + "/")) continue;
      const std::optional<FileStatus> status = place.status();
      for (InsidePath folder = status && status->is_folder() ? place.path : place.path.parent();
           folder.text != "."; folder = folder.parent())
        folders.insert(Place{place.area, folder}.name());
    } catch (const std::runtime_error&) {  // It is no path, or it leads outside.
    }
  }
  return folders;
}

void ProjectInstructions::add_nested(const Call& call, ToolResult& result,
                                     const IsInContext& is_in_context) {
  Files files;
  for (const fs::path& folder : folders_touched_by(call.action)) collect_folder(folder, files);
  const auto is_written = [&](const File& file) {
    return std::ranges::count(call.action.effects, Effect{Effect::Kind::write, file.name}) > 0;
  };
  std::set<std::string> in_this_result;
  std::set<std::string>& given =
      call.parent.empty() || files.empty() ? in_this_result : given_to_sub_agent_[call.parent];
  for (const File& file : files) {
    if (in_system_prompt_.contains(file.text) || is_written(file) ||
        !given.insert(file.text).second)
      continue;
    note_given(file);
    if (contains(result.content, file.text) || (call.parent.empty() && is_in_context(file.text)))
      continue;
    result.parts.push_back(
        {ResultPart::Kind::instructions,
         fmt::format("\n\n[Instructions for this part of the project, from {}:]\n{}", file.name,
                     keep_ends(file.text, kMaxResultBytes,
                               "\n[Cut here. Read the file for the rest.]\n"))});
  }
}

Interceptor ProjectInstructions::interceptor(IsInContext is_in_context) {
  return [this, is_in_context = std::move(is_in_context)](const Call& call) -> AfterCall {
    if (!call.context.is_for_model) return {};
    return [this, &call, &is_in_context](ToolResult& result) {
      if (result.outcome != Outcome::denied) add_nested(call, result, is_in_context);
    };
  };
}

void ProjectInstructions::note_given(const File& file) {
  if (std::ranges::count(names_, file.name) == 0) names_.push_back(file.name);
}

void ProjectInstructions::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) env_.warn(warning(message));
}

}  // namespace tenon
