#include "tenon/app/checked_task.hpp"

#include <algorithm>

#include "tenon/app/build_outputs.hpp"
#include "tenon/app/missing_program.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/uncopied.hpp"
#include "tenon/tools/support/bytecode.hpp"

namespace tenon {
namespace {

Entry note_entry(std::string text) { return {{Role::user, {Text{std::move(text)}}}}; }

Entry check_note(const std::string& command) {
  std::string text = fmt::format("{}{}\ntenon runs it when you answer. Do not change the tests.)",
                                 kCheckNoteStart, command);
  return {{Role::user, {Text{.text = std::move(text), .is_boilerplate = true}}}};
}

void add_attempt(TaskState& task, TaskState attempt) {
  task.status = attempt.status;
  task.answer = std::move(attempt.answer);
  task.error = std::move(attempt.error);
  task.steps_used += attempt.steps_used;
  task.usage += attempt.usage;
  std::ranges::move(attempt.steps, std::back_inserter(task.steps));
}

/// Another attempt would not help after the user's interruption, or a failure of the service.
bool was_caused_by_model(const TaskState& attempt) {
  return attempt.error ? attempt.error->kind() == ErrorKind::context
                       : attempt.status != TaskStatus::interrupted;
}

std::vector<fs::path> paths_of(const std::vector<CheckGuard::FolderChange>& changes) {
  std::vector<fs::path> paths;
  std::ranges::transform(changes, std::back_inserter(paths), &CheckGuard::FolderChange::path);
  return paths;
}

}  // namespace

TaskState CheckedTask::run(const std::string& prompt, const std::stop_token& stop,
                           std::vector<Entry> first_steps) {
  TaskState task{make_valid_utf8(prompt)};
  require_undo(stop);
  begin(task.goal, std::move(first_steps));
  try {
    make_attempts(task, stop);
  } catch (const Interrupted&) {
    task.status = TaskStatus::interrupted;
    task.error.reset();
  } catch (const Error& error) {
    task.error = error;
  } catch (const std::runtime_error& error) {
    task.error = Error(ErrorKind::storage, error.what());
  }
  if (task.error) task.status = TaskStatus::failed;
  task.check = {progress_.command, verdict_ && verdict_->passed, progress_.attempt};
  parts_.file.end_task(task);
  return task;
}

void CheckedTask::require_undo(const std::stop_token& stop) {
  if (is_read_only(parts_.tools.mode()) || parts_.workspace.undo.covers_commands(stop)) return;
  if (progress_.max_attempts > 1)
    throw config_error("--attempts needs undo, which does not cover commands in this workspace.");
  undo_sees_commands_ = false;
  emit(warning("Without undo, tenon can't keep a command from changing the check's files."));
}

void CheckedTask::begin(const std::string& goal, std::vector<Entry> first_steps) {
  Agent& agent = parts_.agent;
  const bool is_fresh = progress_.prompt_number == 0;
  if (is_fresh) agent.add(check_note(progress_.command));
  agent.begin_task(goal, std::move(first_steps));
  if (is_fresh) progress_.prompt_number = agent.transcript().entries().back().number;
  parts_.file.add_progress(progress_);
  seen_at_start_ = parts_.tools.seen_files().record();
  for (const JobStatus& job : parts_.workspace.sandbox.jobs().list())
    last_earlier_job_ = job.number;
}

void CheckedTask::make_attempts(TaskState& task, const std::stop_token& stop) {
  if (progress_.check_start != 0) {
    guard_.after_killed_check(stop);
    store_check_start(0);
  }
  while (progress_.is_undoing || attempt_fails(task, stop)) {
    // The model could not install it either, and undoing might throw a good change away.
    if (!missing_program_.empty())
      end_and_keep_changes(fmt::format("The check can't run, because there is no program \"{}\"",
                                       abbreviate(missing_program_, 80)));
    if (progress_.max_attempts > 1) undo_attempt(stop);
    if (progress_.attempt >= progress_.max_attempts) give_up();
    start_next_attempt();
  }
}

bool CheckedTask::attempt_fails(TaskState& task, const std::stop_token& stop) {
  add_attempt(task, parts_.agent.work_on(task.goal, stop, progress_.attempt - 1));
  const bool was_ended_by_hook =
      parts_.tools.hooks().has_ended_task() && task.status != TaskStatus::done;
  if (!was_caused_by_model(task) || was_ended_by_hook) return false;
  return !(verdict_ ? *verdict_ : run_check(stop)).passed;
}

std::optional<Objection> CheckedTask::check_answer(const ProposedStop& proposed) {
  const CheckEvent& verdict = run_check(proposed.stop);
  if (verdict.passed || repairs_ >= parts_.profile.check_repairs) return std::nullopt;
  if (!missing_program_.empty() && repairs_ > 0) return std::nullopt;  // One chance to install it.
  ++repairs_;
  return Objection{
      repair("Sending the failure to the model."),
      fmt::format(
          "(The check failed, so the task is not done. Find the cause and fix it.)\n$ {}\n{}",
          progress_.command, verdict.output)};
}

AfterCall CheckedTask::intercept(const Call& call) {
  if (call.action.kind != ActionKind::read) verdict_.reset();
  return guard_.intercept(call);
}

const CheckEvent& CheckedTask::run_check(const std::stop_token& stop) {
  constexpr std::size_t kMaxOutputBytes = 10'000;
  verdict_.reset();
  emit(ProgressEvent{"Running the check: " + progress_.command});
  const std::vector<CheckGuard::FolderChange> before = guard_.before_check(stop);
  remove_bytecode_of(paths_of(before), parts_.workspace.areas);
  store_check_start(system_time_now());
  ToolResult result =
      parts_.tools.run_check(progress_.command, parts_.timeout_seconds,
                             std::min(kMaxOutputBytes, result_limit(parts_.agent.window())), stop);
  guard_.after_check(before);
  store_check_start(0);
  throw_if_stopped(stop);
  missing_program_ = missing_program(progress_.command, result);
  verdict_ = {progress_.attempt, result.outcome == Outcome::executed, std::move(result.content)};
  parts_.file.add_check(*verdict_);
  emit(*verdict_);
  return *verdict_;
}

void CheckedTask::store_check_start(std::int64_t time) {
  progress_.check_start = time;
  parts_.file.add_progress(progress_);
}

void CheckedTask::undo_attempt(const std::stop_token& stop) {
  WorkspaceRuntime& workspace = parts_.workspace;
  progress_.is_undoing = true;
  parts_.file.add_progress(progress_);
  for (const JobStatus& job : workspace.sandbox.jobs().list()) {
    if (job.number > last_earlier_job_ && job.ending.empty())
      workspace.sandbox.jobs().stop(job.number, "because its attempt failed");
  }
  parts_.tools.take_news();
  recording_.clear();
  workspace.undo.finish_task();
  const UndoReport report = undo_changes(stop);
  parts_.tools.seen_files().go_back_to(seen_at_start_);
  const std::string left = first_few(report.skipped, 10);
  if (report.failed)
    throw task_error(ErrorKind::storage,
                     "The attempt could not be undone: {}. When that is fixed, go on with `tenon "
                     "run --continue`.",
                     left);
  if (!left.empty()) emit(warning(fmt::format("Not undone: {}.", left)));
  for (const std::string& one : report.skipped) {
    if (std::ranges::count(not_undone_, one) == 0) not_undone_.push_back(one);
  }
}

UndoReport CheckedTask::undo_changes(const std::stop_token& stop) {
  WorkspaceRuntime& workspace = parts_.workspace;
  const std::vector<CheckGuard::FolderChange> changes = guard_.changes();
  if (changes.empty()) return {};
  UndoRequest request{.session = parts_.undo_task.session, .task = progress_.undo_key};
  request.kept_reason = "it changed while the check ran, so you may have edited it";
  const fs::path& root = workspace.files.root();
  for (const fs::path& path : paths_of(changes)) {
    if (progress_.kept_files.contains(path))
      request.kept_paths.push_back(is_beneath(path, root) ? path.lexically_relative(root) : path);
  }
  UndoReport report = workspace.undoer.undo(request, stop).value_or(UndoReport());
  workspace.undo.take_notes(request.session);  // They say that the user undid it.
  remove_bytecode_of(paths_of(changes), workspace.areas);
  for (const auto& [folder, path, change] : changes) {
    if (change.before.kind == FileState::Kind::file &&
        is_build_output(folder.manager.store(), change))
      mark_outdated(folder.tree, change.path);
  }
  return report;
}

std::string CheckedTask::note_on_kept_files() const {
  if (not_undone_.empty()) return "";
  return fmt::format("(These files have changed: {}. Read them again before you rely on them.)",
                     first_few(not_undone_, 10));
}

void CheckedTask::start_next_attempt() {
  Entry restart = note_entry(note_on_kept_files());
  restart.kind = Entry::Kind::restart;
  restart.compaction.prompt = progress_.prompt_number;
  parts_.agent.add(std::move(restart));
  ++progress_.attempt;
  progress_.is_undoing = false;
  progress_.kept_files.clear();
  parts_.file.add_progress(progress_);
  verdict_.reset();
  repairs_ = 0;
  parts_.tools.failed_commands().clear();
  recording_ = parts_.workspace.undo.begin_task(parts_.undo_task, {});
  emit(NoticeEvent{NoticeEvent::Kind::retry,
                   fmt::format("The changes were undone. Starting attempt {} of {}.",
                               progress_.attempt, progress_.max_attempts)});
}

std::string_view CheckedTask::note_on_changes() {
  if (!undo_sees_commands_) return "The changes are kept. Undo can't revert those of commands.";
  // Undo must not be suggested then, because it would revert an earlier task.
  if (std::ranges::all_of(guard_.changes(), is_cache_change, &CheckGuard::FolderChange::change))
    return "The task changed no file.";
  return "The changes are kept. `tenon undo` reverts them.";
}

void CheckedTask::end_and_keep_changes(std::string_view reason) {
  parts_.agent.add(
      note_entry(fmt::format("(The check failed.)\n{}", verdict_.value_or(CheckEvent()).output)));
  throw task_error(ErrorKind::check, "{}: {}\n{}", reason, abbreviate(progress_.command, 200),
                   note_on_changes());
}

void CheckedTask::give_up() {
  if (progress_.max_attempts == 1) end_and_keep_changes("The check failed");
  parts_.agent.add(note_entry("(The check failed, so the changes of this task were undone.)" +
                              note_on_kept_files()));
  throw task_error(
      ErrorKind::check,
      "The check failed in all {} attempts: {}\nTheir changes were undone{}. `tenon show` "
      "lists the attempts, and `tenon redo` brings back the last one.",
      progress_.max_attempts, abbreviate(progress_.command, 200),
      not_undone_.empty() ? "" : ", except in " + first_few(not_undone_, 10));
}

}  // namespace tenon
