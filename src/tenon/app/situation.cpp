#include "tenon/app/situation.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string todays_date() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  return fmt::format("{:%Y-%m-%d}", local);
}

std::string branch_of(const Repository& repository) {
  constexpr std::string_view kStart = "ref: refs/heads/";
  const std::string head = read_git_file(git_folder_of(repository.worktree) / "HEAD");
  if (head == std::string(kStart) + ".invalid") return "unknown";  // The reftable format.
  if (head.starts_with(kStart)) return to_text(abbreviate(head.substr(kStart.size()), 200));
  return head.find_first_not_of("0123456789abcdef") == std::string::npos
             ? "none, detached at " + head.substr(0, 12)
             : "unknown";
}

std::string mode_sentence(const Situation& situation) {
  if (situation.mode == Mode::read_only) return "Mode: read-only. Nothing can be changed.";
  if (situation.mode == Mode::plan)
    return "Mode: plan. Nothing can be changed yet. Read what you need, then answer with a plan "
           "for the user to approve: "
           "the files to change, the steps, and how to check the result. Do not try to carry it "
           "out.";
  if (situation.mode == Mode::edit)
    return "Mode: edit. Edits run without approval. Commands that do more than look need it.";
  if (situation.mode == Mode::automatic)
    return "Mode: auto. Edits and commands run without approval.";
  return situation.can_ask
             ? "Mode: ask. The user approves each edit, and each command that does more than look."
             : "Mode: ask. Edits, and commands that do more than look, run only if a rule allows "
               "them.";
}

/// Its entries end in NUL, and have paths from the top of the work tree.
std::optional<std::string> git_status(WorkspaceRuntime& workspace, const std::stop_token& stop) {
  constexpr std::chrono::seconds kMaxTime{3};
  constexpr std::size_t kMaxBytes = 10'000'000;
  const auto git = workspace.sandbox.find_own_program("git");
  if (!git || workspace.sandbox.tier() == Tier::off) return std::nullopt;
  const Fd errors = memory_file();
  std::string output;
  const CommandEnd end = workspace.sandbox.run_program(
      {{*git, "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "-z",
        "--no-renames", "--ignore-submodules=dirty"},
       {&workspace.areas.workspace(), {"."}}},
      {false, {}, {}, -1, errors.get()}, Clock::now() + kMaxTime, stop,
      [&](std::string_view bytes) { return output.append(bytes).size() <= kMaxBytes; });
  return end.kind == CommandEnd::Kind::exited && end.status.ok() ? std::optional(output)
                                                                 : std::nullopt;
}

}  // namespace

Situation Situation::now(const Areas& areas, Mode mode, bool can_ask) {
  const std::optional<Repository>& repository = areas.repository();
  if (!repository) return {todays_date(), mode, can_ask};
  return {todays_date(), mode, can_ask, repository->worktree, branch_of(*repository)};
}

std::string Situation::text(const std::string& changed_files) const {
  std::vector<std::string> lines = {
      "Date: " + date + ".", mode_sentence(*this),
      can_ask ? "The user is here, and can answer a question."
              : "Nobody can answer a question: decide for yourself, and say what you assumed. "
                "Request a need all the same, since a rule may allow it."};
  if (!repository.empty())
    lines.push_back(fmt::format("Git root: {}. Branch: {}.", repository.string(), branch));
  if (!changed_files.empty()) lines.push_back(changed_files);
  return "(" + join(lines, "\n") + ")";
}

std::string Situation::changes_since(const Situation& before) const {
  std::vector<std::string> lines;
  if (date != before.date) lines.push_back("Date: " + date + ".");
  if (mode != before.mode) lines.push_back(mode_sentence(*this));
  if (branch != before.branch && !branch.empty()) lines.push_back("Branch: " + branch + ".");
  return lines.empty() ? "" : "(This has changed. " + join(lines, " ") + ")";
}

std::string describe_changed_files(WorkspaceRuntime& workspace,
                                   const std::function<bool(std::string_view path)>& may_show,
                                   const std::stop_token& stop) {
  constexpr std::size_t kMaxListBytes = 600;
  constexpr std::size_t kPathStart = 3;
  const std::optional<Repository>& repository = workspace.areas.repository();
  std::string status;
  try {
    const std::optional<std::string> output =
        repository ? git_status(workspace, stop) : std::nullopt;
    if (!repository || !output) return "";
    status = *output;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {  // The first command reports it.
    return "";
  }
  std::string list;
  std::size_t others = 0;
  for (const std::string_view entry : split(status, '\0')) {
    if (entry.size() <= kPathStart) continue;
    const bool fits = others == 0 && list.size() + entry.size() <= kMaxListBytes;
    const std::string name = fits ? (repository->worktree / entry.substr(kPathStart))
                                        .lexically_relative(workspace.files.root())
                                        .string()
                                  : "";
    if (!fits)
      ++others;
    else if (may_show(name))
      list += fmt::format("\n{}{}", entry.substr(0, kPathStart),
                          contains(name, "\n") ? to_text(name) : name);
  }
  if (others > 0) list += fmt::format("\nand {} more", others);
  return list.empty() ? "No file was changed before you started."
                      : "Changed before you started, so not by you:" + list;
}

}  // namespace tenon
