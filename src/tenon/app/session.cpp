#include "tenon/app/session.hpp"

#include <fmt/format.h>

#include "tenon/app/past_tasks.hpp"
#include "tenon/app/prompt_builder.hpp"
#include "tenon/app/session_parts.hpp"
#include "tenon/app/syntax_colours.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {

Session::Session(Configuration config, const Frontend& frontend, SessionOptions options,
                 const std::stop_token& stop)
    : parts_(std::make_unique<Parts>(std::move(config), frontend, std::move(options), stop)) {}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

TaskState Session::run(const Prompt& prompt, const std::stop_token& stop) {
  UndoFolders& undo = parts_->workspace->undo;
  const SessionFile& file = *parts_->file;
  Agent& agent = *parts_->agent;
  Briefing& briefing = *parts_->briefing;
  if (!agent.transcript().entries().empty()) {  // A new session need not open the undo store.
    for (const std::string& note : undo.take_notes(file.id())) briefing.hold(note);
  }
  briefing.hold(parts_->tools->take_news());
  parts_->tools->begin_task();
  const std::optional<CheckProgress> check = parts_->check_for(prompt);
  const bool goes_on = check && !check->undo_key.empty();
  parts_->undo_task = {file.id(), goes_on ? check->undo_key : file.next_task_id(),
                       prompt.text.empty() ? prompt.piped : prompt.text};
  const auto undoable = undo.begin_task(parts_->undo_task, stop);
  TaskState task = parts_->run_task(prompt, check, stop);
  if (parts_->options.has_one_task) briefing.deliver(agent);
  parts_->drop_unfit_answer(task);
  if (task.error) task.error->reword(parts_->config.redactor->mask_message(task.error->what()));
  return task;
}

void Session::warm_up() { parts_->model->warm_up(parts_->agent->next_request()); }

void Session::notify_idle(const std::stop_token& stop) {
  parts_->run_hooks_between_tasks({.event = HookEvent::notification,
                                   .stop = stop,
                                   .text = "tenon is waiting for your input",
                                   .cause = "idle_prompt"});
}

void Session::tell_of_command(const std::string& command, std::string_view output,
                              const std::string& ending) {
  constexpr std::size_t kMaxBytes = 16'000;
  parts_->workspace->areas.for_reading(
      ".");  // This learns the values to mask in the workspace's .env.
  const std::string shown =
      keep_ends(parts_->config.redactor->mask(make_valid_utf8(output)),
                std::min(kMaxBytes, result_limit(parts_->agent->window())), "\n[Cut here.]\n");
  parts_->briefing->hold(
      fmt::format("(The user ran a command outside the sandbox. It ended with "
                  "{}.)\n<user_command>\n$ {}\n{}\n</user_command>",
                  ending, abbreviate(command, 2000), trim(shown)));
}

bool Session::compact(const std::stop_token& stop) {
  parts_->tools->hooks().begin_task();
  const auto undoable = parts_->workspace->undo.begin_task(parts_->undo_task, stop);
  parts_->ledger.take_latest();
  const bool is_smaller = parts_->agent->compact(stop);
  if (const Usage used = parts_->ledger.take_latest(); used.input_tokens > 0)
    parts_->file->add_spending({parts_->model_label, used});
  return is_smaller;
}

void Session::open(const std::optional<std::string>& resume, const std::stop_token& stop) {
  parts_->switch_to(resume, false, stop);
}

std::vector<PastTask> Session::history() const { return past_tasks(parts_->stored()); }

const std::vector<RecordedTask>& Session::earlier_tasks() const { return parts_->earlier_tasks; }

void Session::change_model(const Configuration& changed, const std::stop_token& stop) {
  const ModelChoice choice = choose_model(changed, stop);
  parts_->model = parts_->connect(changed, choice, parts_->so_far(), stop);
  parts_->model_label = choice.label();
  parts_->price = choice.price;
  parts_->config = changed;
  parts_->start_agent(parts_->so_far());
}

void Session::reload(const Configuration& fresh, const std::stop_token& stop) {
  parts_->tools->reload(fresh, stop);
  Recording recording = parts_->so_far();
  recording.lowered_windows[parts_->model_label] = parts_->agent->window();
  parts_->start_agent(std::move(recording));
}

void Session::set_mode(Mode mode) {
  parts_->tools->set_mode(mode);
  parts_->briefing->hold(parts_->tools->take_news());
}

void Session::set_check(std::string command) { parts_->check = std::move(command); }

std::vector<std::string> Session::saved_rules() { return parts_->tools->read_saved_rules(); }

void Session::remove_saved_rules(const std::vector<std::string>& rules) {
  parts_->tools->remove_saved_rules(rules);
}

std::vector<JobStatus> Session::jobs() const { return parts_->workspace->sandbox.jobs().list(); }

void Session::stop_job(int number) {
  parts_->workspace->sandbox.jobs().stop(number, "by the user");
  parts_->briefing->hold(parts_->tools->take_news());
}

void Session::end_jobs() {
  const std::string news = parts_->tools->end_jobs();
  parts_->briefing->hold(news);
  if (!parts_->agent->transcript().entries().empty()) parts_->briefing->deliver(*parts_->agent);
}

UndoHistory& Session::changes() { return parts_->workspace->undoer; }

SessionStatus Session::status() const {
  const std::span<const Entry> entries = parts_->agent->transcript().entries();
  return {parts_->file->id(),
          parts_->config.settings.workspace,
          parts_->model_label,
          parts_->tools->mode(),
          std::string(name_of(parts_->workspace->sandbox.tier())),
          parts_->agent->tokens_used(),
          parts_->agent->window(),
          other_folders(parts_->workspace->areas),
          parts_->tools->instruction_sources(),
          parts_->ledger.by_model(),
          parts_->price ? parts_->price->currency : "",
          !entries.empty() && entries.back().cut_off,
          parts_->check};
}

const Configuration& Session::configuration() const { return parts_->config; }
const std::vector<ToolSpec>& Session::tools() const { return parts_->tools->registry().specs(); }

std::vector<UserCommand> Session::commands() const { return list_user_commands(*parts_->tools); }

bool Session::has_command(std::string_view word) const {
  return find_user_command(user_commands(*parts_->tools), word) != nullptr;
}

const std::string& Session::unfinished_goal() const { return parts_->unfinished_goal; }
void Session::emit(const Event& event) const { parts_->frontend().emit(event); }

std::vector<std::string> Session::paths_from(const std::string& typed) const {
  const auto opened = open_everywhere(parts_->workspace->areas);
  return parts_->tools->paths_from(typed);
}

std::vector<std::string> Session::paths_with(const std::string& part) const {
  return parts_->tools->paths_with(part);
}

std::optional<FileText> Session::text_of(const std::string& path,
                                         const std::string& encoding) const {
  constexpr std::size_t kMaxBytes = 1'000'000;
  try {
    const Place place = parts_->workspace->areas.for_reading(path);
    const std::optional<FileStatus> status = place.status();
    if (!status) return FileText{false};
    if (status->size > kMaxBytes || !parts_->tools->may_all_show(place.name())) return std::nullopt;
    const TextFile file = TextFile::load(place.open_file().get(), place.name(),
                                         parts_->tools->environment().encoding_for(encoding));
    if (file.decoded) return FileText{true, parts_->config.redactor->mask(with_lf(file.text))};
  } catch (const std::runtime_error&) {
  }
  return std::nullopt;
}

std::optional<std::string> Session::highlight(const std::string& code,
                                              const std::string& language) const {
  return with_syntax_colours(parts_->workspace->sandbox, code, language);
}

}  // namespace tenon
