#include "tenon/app/checked_task.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/bytecode.hpp"

namespace tenon {
namespace {

Entry note_entry(std::string text) { return {{Role::user, {Text{std::move(text)}}}}; }

void add_attempt(TaskState& task, TaskState attempt) {
  task.status = attempt.status;
  task.answer = std::move(attempt.answer);
  task.error = std::move(attempt.error);
  task.steps_used += attempt.steps_used;
  task.usage += attempt.usage;
  std::ranges::move(attempt.steps, std::back_inserter(task.steps));
}

/// Another attempt would not help after the user's interruption, or a failure of the service.
bool was_models_doing(const TaskState& attempt) {
  return attempt.error ? attempt.error->kind() == ErrorKind::context
                       : attempt.status != TaskStatus::interrupted;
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

void CheckedTask::require_undo(const std::stop_token& stop) const {
  if (is_read_only(parts_.tools.mode()) || parts_.workspace.undo.covers_commands(stop)) return;
  if (progress_.max_attempts > 1)
    throw config_error("--attempts needs undo, which does not cover commands in this workspace.");
  emit(warning("Without undo, tenon can't keep a command from changing the check's files."));
}

void CheckedTask::begin(const std::string& goal, std::vector<Entry> first_steps) {
  Agent& agent = parts_.agent;
  const bool is_fresh = progress_.prompt_number == 0;
  if (is_fresh)
    agent.add(
        note_entry(fmt::format("{}{}\ntenon runs it when you answer. Do not change the tests.)",
                               kCheckNoteStart, progress_.command)));
  agent.begin_task(goal, std::move(first_steps));
  if (is_fresh) progress_.prompt_number = agent.transcript().entries().back().number;
  parts_.file.add_progress(progress_);
  seen_at_start_ = parts_.tools.seen_files().record();
  for (const JobStatus& job : parts_.workspace.sandbox.jobs().list())
    last_earlier_job_ = job.number;
}

void CheckedTask::make_attempts(TaskState& task, const std::stop_token& stop) {
  while (progress_.is_undoing || attempt_fails(task, stop)) {
    const std::string note = progress_.max_attempts > 1 ? undo_attempt(stop) : "";
    if (progress_.attempt >= progress_.max_attempts) give_up(note);
    start_next_attempt(note);
  }
}

bool CheckedTask::attempt_fails(TaskState& task, const std::stop_token& stop) {
  add_attempt(task, parts_.agent.work_on(task.goal, stop, progress_.attempt - 1));
  const bool was_ended_by_hook =
      parts_.tools.hooks().has_ended_task() && task.status != TaskStatus::done;
  if (!was_models_doing(task) || was_ended_by_hook) return false;
  return !(verdict_ ? *verdict_ : run_check(stop)).passed;
}

std::optional<Objection> CheckedTask::check_answer(const ProposedStop& proposed) {
  const CheckEvent& verdict = run_check(proposed.stop);
  if (verdict.passed || repairs_ >= parts_.profile.check_repairs) return std::nullopt;
  ++repairs_;
  return Objection{
      repair("The model sees the failure, and goes on."),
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
  ToolResult result;
  guard_.around_check(
      [&] {
        remove_bytecode_of(guard_.changed_paths(), parts_.workspace.areas);
        result = parts_.tools.run_check(
            progress_.command, parts_.timeout_seconds,
            std::min(kMaxOutputBytes, result_limit(parts_.agent.window())), stop);
      },
      stop);
  parts_.file.add_progress(progress_);
  throw_if_stopped(stop);
  verdict_ = {progress_.attempt, result.outcome == Outcome::executed, std::move(result.content)};
  parts_.file.add_check(*verdict_);
  emit(*verdict_);
  return *verdict_;
}

std::string CheckedTask::undo_attempt(const std::stop_token& stop) {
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
  const std::vector<fs::path> changed = guard_.changed_paths();
  UndoRequest request{.session = parts_.undo_task.session, .task = progress_.undo_key};
  request.kept_reason = "it changed while the check ran, so you may have edited it";
  for (const fs::path& path : changed) {
    const fs::path& root = workspace.files.root();
    if (progress_.kept_files.contains(path))
      request.kept_paths.push_back(is_beneath(path, root) ? path.lexically_relative(root) : path);
  }
  const UndoReport report =
      changed.empty() ? UndoReport() : workspace.undoer.undo(request, stop).value_or(UndoReport());
  remove_bytecode_of(changed, workspace.areas);
  workspace.undo.take_notes(request.session);  // They say that the user undid it.
  parts_.tools.seen_files().go_back_to(seen_at_start_);
  const std::string left = first_few(report.skipped, 10);
  if (report.failed)
    throw task_error(ErrorKind::storage,
                     "The attempt could not be undone: {}. When that is fixed, go on with `tenon "
                     "run --continue`.",
                     left);
  if (left.empty()) return "";
  emit(warning(fmt::format("Not undone: {}.", left)));
  return fmt::format("(These files have changed: {}. Read them again before you rely on them.)",
                     left);
}

void CheckedTask::start_next_attempt(const std::string& note) {
  Entry restart = note_entry(note);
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
                   fmt::format("The changes were undone. Attempt {} of {} starts afresh.",
                               progress_.attempt, progress_.max_attempts)});
}

void CheckedTask::give_up(const std::string& note) {
  const std::string command = abbreviate(progress_.command, 200);
  if (progress_.max_attempts == 1) {
    parts_.agent.add(
        note_entry(fmt::format("(The check failed.)\n{}", verdict_.value_or(CheckEvent()).output)));
    throw task_error(ErrorKind::check,
                     "The check failed: {}\nThe changes are kept. `tenon undo` reverts them.",
                     command);
  }
  parts_.agent.add(
      note_entry("(The check failed, so the changes of this task were undone.)" + note));
  throw task_error(
      ErrorKind::check,
      "The check failed in all {} attempts: {}\nTheir changes were undone. `tenon show` "
      "lists the attempts, and `tenon redo` brings back the last one.",
      progress_.max_attempts, command);
}

}  // namespace tenon
