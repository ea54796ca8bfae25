#include "tenon/store/session_file.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/session_images.hpp"
#include "tenon/store/session_summary.hpp"

namespace tenon {

SessionFile::SessionFile(fs::path path, const std::string& workspace,
                         std::shared_ptr<const Redactor> redactor)
    : path_(std::move(path)), redactor_(std::move(redactor)) {
  if (!path_exists(path_)) {
    unwritten_ = record_line("session", {{"id", id()}, {"workspace", workspace}}, *redactor_);
    return;
  }
  try {
    open();
    tasks_ = SessionSummaries(path_.parent_path()).of(path_).tasks;
  } catch (const std::system_error& error) {
    throw unwritable(error);
  }
}

Fd SessionFile::lock(const fs::path& path) {
  Fd file = open_for_appending(path);
  if (!try_lock(file, LockType::exclusive)) {
    throw config_error(
        "The session {} is in use by another tenon. End that one, or start a new session.",
        path.stem().string());
  }
  return file;
}

void SessionFile::open() {
  make_private_folders(path_.parent_path());
  Fd file = lock(path_);
  const std::size_t size = status_of(file.get()).size;
  char last = '\n';
  if (size > 0) read_at(file.get(), size - 1, {&last, 1}, "read");
  if (last != '\n') unwritten_ = "\n";
  file_ = std::move(file);
}

Error SessionFile::unwritable(const std::system_error& cause) const {
  const int error = cause.code().value();
  const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  return {
      ErrorKind::storage,
      fmt::format(
          "The session can't be written to {}: {}. {}, or set XDG_STATE_HOME to another folder.",
          path_.string(), cause.code().message(), is_full ? "Free some space there" : "Fix that")};
}

void SessionFile::append(std::string_view type, Json fields) {
  unwritten_ += record_line(type, std::move(fields), *redactor_);
  try {
    if (!file_) open();
    while (!unwritten_.empty()) unwritten_.erase(0, write_some(file_.get(), unwritten_, "write"));
  } catch (const std::system_error& error) {
    if (!failure_) failure_ = unwritable(error);
  }
}

void SessionFile::set_model(std::string model, std::int64_t window) {
  model_ = std::move(model);
  window_ = window;
}

void SessionFile::begin_task(const std::string& goal) {
  failure_.reset();
  ++tasks_;
  Json fields = {{"id", std::exchange(next_task_id_, random_hex(12))},
                 {"goal", goal},
                 {"time", fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(std::time(nullptr)))},
                 {"model", model_},
                 {"window", window_}};
  if (typed_.empty()) typed_ = goal;
  if (typed_ != goal) fields["typed"] = typed_;
  if (is_planning_) fields["planning"] = true;
  append("task", std::move(fields));
}

void SessionFile::add_spending(const Spending& spent) { append("usage", spending_fields(spent)); }

void SessionFile::add_progress(const CheckProgress& progress) {
  append("attempt", progress_fields(progress));
  start_sync();
  await_sync();
}

void SessionFile::add_check(const CheckEvent& result) {
  append("check",
         {{"attempt", result.attempt}, {"passed", result.passed}, {"output", result.output}});
}

void SessionFile::add(const Entry& entry) {
  try {
    store_images(path_, entry.message);
  } catch (const std::system_error& error) {
    if (!failure_) failure_ = unwritable(error);
  }
  append("entry", entry_fields(entry));
}

void SessionFile::end_task(const TaskState& task) {
  Json fields = ending_fields(task);
  // So that a listing can skip the middle.
  fields.update({{"tasks", tasks_},
                 {"model", model_},
                 {"latest", abbreviate(redactor_->mask(std::exchange(typed_, {})), 200)}});
  append("done", std::move(fields));
}

void SessionFile::add_intent(const Call& call) {
  const auto only_reads = [](const Effect& effect) {
    return effect.kind == Effect::Kind::read || effect.kind == Effect::Kind::program;
  };
  Json fields = {{"id", call.id}};
  if (!call.parent.empty()) fields["parent"] = call.parent;
  append("intent", std::move(fields));
  if (!std::ranges::all_of(call.action.effects, only_reads)) start_sync();
}

void SessionFile::start_sync() {
  await_sync();
  if (!file_) return;
  syncing_ = std::async([this, is_new = !std::exchange(is_name_on_disk_, true)] {
    sync_file(file_.get(), "sync");
    if (is_new) sync_folder(path_.parent_path());
  });
}

void SessionFile::await_sync() {
  try {
    if (syncing_.valid()) syncing_.get();
  } catch (const std::system_error& error) {
    if (!failure_) failure_ = unwritable(error);
  }
}

void SessionFile::add_nested(const ToolCall& call, const ToolResult& result,
                             const std::string& parent, bool is_from_handler) {
  Json fields = entry_fields({{Role::user, {call, result}}});
  fields["parent"] = parent;
  append(is_from_handler ? "inner" : "delegated", std::move(fields));
}

}  // namespace tenon
