#include "tenon/app/prompt_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/attachments.hpp"
#include "tenon/app/checked_task.hpp"
#include "tenon/app/mentions.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/definitions/command_template.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxFirstStepBytes = 6000;  // A CPU reads that in under a minute.

std::vector<std::string> paths_to_attach(const std::string& prompt, bool takes_files,
                                         const Areas& areas) {
  const std::string home = value_of(areas.workspace().paths.options().environment, "HOME");
  const auto exists = [&](const std::string& path) {
    if (path_exists(areas.workspace().root() / path)) return true;
    // Another spelling costs a listing, so it is tried only for a name that ends like a file's.
    try {
      return contains(tail_bytes(path, 6), ".") && areas.locate(path).status().has_value();
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  std::vector<std::string> paths = mentioned_paths(prompt, home, exists);
  if (!takes_files) std::erase_if(paths, std::not_fn(has_image_extension));
  for (std::string& path : dropped_images(prompt, home, exists)) {
    if (paths.size() < kMaxMentions && std::ranges::count(paths, path) == 0)
      paths.push_back(std::move(path));
  }
  return paths;
}

PathCheck exists_in(const fs::path& root) {
  return [root](const std::string& name) { return path_exists(root / name); };
}

/// A part of a file's name, such as `__init__`, is not worth a search.
std::string without_paths(std::string prompt, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) prompt = replace_all(std::move(prompt), path, " ");
  return prompt;
}

}  // namespace

bool is_part_of_prompt(const Entry& entry) {
  const std::string text = entry.message.text();
  const auto starts_so = [&](std::string_view mark) { return text.starts_with(mark); };
  return entry.kind == Entry::Kind::plan ||
         (entry.kind == Entry::Kind::note &&
          std::ranges::any_of(
              std::to_array<std::string_view>(
                  {"<attached path=", "<not_attached path=", kHookNoteStart, kCheckNoteStart}),
              starts_so));
}

std::vector<Definition> user_commands(const ToolRuntime& tools) {
  std::vector<Definition> commands = tools.environment().skills.all;
  std::erase_if(commands, [](const Definition& skill) {
    return !skill.content.flag("user-invocable", true);
  });
  for (Definition& skill : commands) skill.name = replace_all(skill.name, " ", "-");
  for (Definition& command : find_commands(tools.environment()).all) {
    if (std::ranges::count(commands, command.name, &Definition::name) == 0)
      commands.push_back(std::move(command));
  }
  std::ranges::sort(commands, {}, &Definition::name);
  return commands;
}

std::vector<UserCommand> list_user_commands(const ToolRuntime& tools) {
  std::vector<UserCommand> listed;
  for (const Definition& one : user_commands(tools))
    listed.push_back(
        {"/" + one.name, one.content.text("argument-hint"), one.content.description()});
  return listed;
}

const Definition* find_user_command(const std::vector<Definition>& commands,
                                    std::string_view word) {
  if (!word.starts_with('/')) return nullptr;
  const std::string name = fold_case(word.substr(1));
  const auto whole =
      std::ranges::find(commands, name, [](const Definition& one) { return fold_case(one.name); });
  if (whole != commands.end()) return &*whole;
  const auto ends_so = [&](const Definition& one) {
    return fold_case(one.name).ends_with(":" + name);
  };
  return std::ranges::count_if(commands, ends_so) == 1 ? &*std::ranges::find_if(commands, ends_so)
                                                       : nullptr;
}

BuiltPrompt PromptBuilder::build(const Prompt& prompt, std::size_t max_attachment_bytes,
                                 bool with_first_steps) && {
  if (prompt.attachments.size() > kMaxMentions)
    throw config_error("A prompt can have at most {} attachments.", kMaxMentions);
  const std::string piped =
      prompt.piped.empty() || prompt.text.empty() ? prompt.piped : "\n\n" + prompt.piped;
  run_hooks(prompt.text + piped);
  built_.text = prompt.text;
  for (const Attachment& attachment : prompt.attachments) {
    if (attachment.content)
      built_.attachments.push_back(
          attach_content(attachment, workspace_, tools_, max_attachment_bytes, stop_));
    else
      attach_path(attachment.name);
  }
  if (prompt.author != Prompt::Author::program) {
    const auto [word, arguments] = split_first_word(prompt.text);
    const std::vector<Definition> commands =
        word.starts_with('/') ? user_commands(tools_) : std::vector<Definition>();
    const bool is_typed = prompt.author == Prompt::Author::person;
    attach(prompt.text, is_typed, is_typed);
    if (const Definition* command = find_user_command(commands, word))
      expand(*command, arguments);
    else if (word.starts_with('/') && is_valid_tool_name(word.substr(1)) && !path_exists(word))
      workspace_.frontend.emit(
          warning(fmt::format("There is no command {}, so the model gets it as text.", word)));
  }
  if (with_first_steps) add_first_steps(std::min(max_attachment_bytes, kMaxFirstStepBytes));
  built_.text += piped;
  return std::move(built_);
}

void PromptBuilder::run_hooks(const std::string& prompt) {
  const HookOutput output =
      tools_.hooks().run({.event = HookEvent::user_prompt_submit, .stop = stop_, .text = prompt});
  if (output.ends_task) throw TaskEnded("A hook has ended the task.");
  if (output.decision == HookOutput::Decision::block)
    throw task_error(ErrorKind::refusal,
                     "A hook refused the prompt, so the model did not get it. {}", output.reason);
  if (!output.context.empty()) built_.attachments.push_back({kHookNoteStart + output.context});
}

void PromptBuilder::expand(const Definition& command, std::string_view arguments) {
  const fs::path& root = workspace_.files.root();
  built_.text.clear();
  for (const PromptPiece& piece : expand_command(command, arguments, root)) {
    built_.text += piece.is_command ? output_of(piece.text) : workspace_.redactor->mask(piece.text);
    // A cloned folder may have written the template, so what it names must be in bounds.
    if (!piece.is_command) attach(piece.text, true, false);
  }
  if (command.file.filename() == "SKILL.md")
    built_.text += fmt::format("\n\n(The files that this skill names are in {}.)",
                               (root / command.file.parent_path()).lexically_normal().string());
  if (is_blank(built_.text)) throw config_error("{} has no text.", command.file.string());
}

std::string PromptBuilder::output_of(const std::string& command) {
  const ToolResult result = call_(call_to_run(command), true);
  throw_if_stopped(stop_);
  if (result.outcome == Outcome::denied)
    throw task_error(ErrorKind::refusal, "The command needs the output of `{}`. {}",
                     abbreviate(command, 200), result.content);
  return result.content.substr(0, result.content.find_last_not_of('\n') + 1);
}

void PromptBuilder::attach(const std::string& text, bool takes_files, bool may_leave_workspace) {
  Areas& areas = workspace_.areas;
  const auto opened = open_everywhere(areas, may_leave_workspace);
  for (const std::string& path : paths_to_attach(text, takes_files, areas)) attach_path(path);
}

void PromptBuilder::attach_path(const std::string& path) {
  if (attached_.contains(path) || attached_.size() == kMaxMentions) return;
  std::error_code missing;
  const ToolResult result =
      call_(call_to_show(path, fs::is_directory(workspace_.files.root() / path, missing)), true);
  throw_if_stopped(stop_);
  const bool is_attached = result.outcome == Outcome::executed;
  if (is_attached) attached_.insert(path);
  built_.attachments.push_back(attachment_text(path, is_attached, result.content));
  built_.attachments.back().images = result.images;
}

/// The user has not asked for these calls, so one that fails is left out without a word.
std::optional<std::string> PromptBuilder::add_first_step(ToolCall call, std::size_t& room) {
  call.from_text = true;
  const ToolResult result = call_(call, false);
  throw_if_stopped(stop_);
  if (result.outcome != Outcome::executed || result.facts.empty || result.content.size() > room)
    return std::nullopt;
  room -= result.content.size();
  built_.first_steps.push_back({{Role::assistant, {std::move(call)}}, Entry::Kind::reply});
  built_.first_steps.push_back({{Role::user, {result}}, Entry::Kind::result});
  return result.content;
}

void PromptBuilder::add_first_steps(std::size_t room) {
  const std::vector<std::string> paths =
      named_paths(built_.text, exists_in(workspace_.files.root()));
  const std::string words = without_paths(built_.text, paths);
  attach_named_files(paths, words, room);
  if (!attached_.empty()) return;
  for (const std::string& name : code_names(words)) {
    if (add_first_step(call_to_search(name), room))
      workspace_.frontend.emit(ProgressEvent{"Searched for " + name});
  }
}

void PromptBuilder::attach_named_files(std::vector<std::string> paths, const std::string& words,
                                       std::size_t& room) {
  const fs::path& root = workspace_.files.root();
  for (std::size_t i = 0; i < paths.size() && attached_.size() < kMaxMentions; ++i) {
    const std::string path = paths[i];
    std::error_code is_no_file;
    const std::size_t size = fs::file_size(root / path, is_no_file);
    if (is_no_file || attached_.contains(path) || has_image_extension(path)) continue;
    // A file that is read counts as seen, so one that will not fit must not be read.
    const bool fits = size <= room;
    const std::optional<ToolCall> call =
        fits ? call_to_show(path, false) : call_to_show_function(tools_.environment(), path, words);
    const std::optional<std::string> content = call ? add_first_step(*call, room) : std::nullopt;
    if (!content) continue;
    attached_.insert(path);
    workspace_.frontend.emit(
        ProgressEvent{(fits ? "Attached " : "Attached a function of ") + path});
    // A small model changes the file that it sees, so it must see more than the test.
    if (is_test_file(path))
      std::ranges::move(imported_paths(path, *content, exists_in(root)), std::back_inserter(paths));
  }
}

}  // namespace tenon
