#include <fmt/format.h>

#include <csignal>

#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/conversation/conversation_ui.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/terminal/attention.hpp"
#include "tenon/cli/terminal/external_editor.hpp"
#include "tenon/cli/terminal/line_editor.hpp"
#include "tenon/cli/terminal/live_display.hpp"
#include "tenon/cli/terminal/prompt_history.hpp"
#include "tenon/cli/terminal/status_line.hpp"
#include "tenon/cli/terminal/type_ahead.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

class TerminalUi final : public ConversationUi {
 public:
  TerminalUi(Invocation& invocation, const Configuration& config, TerminalSources sources)
      : invocation_(invocation),
        redactor_(config.redactor),
        history_file_(config.folders.state / "history.jsonl"),
        is_styled_(value_of(config.environment, "NO_COLOR").empty()),
        attention_(config),
        display_(is_styled_, status_, is_styled_ ? std::move(sources.highlight) : Highlighter()),
        editor_(keyboard_, is_styled_, std::move(sources.complete)),
        ahead_(keyboard_, {[this](const Key& key) { return take_key_at_work(key); },
                           [this](std::string typed) { display_.set_draft(std::move(typed)); },
                           [this](const std::string& words) { display_.add_note(words); },
                           std::move(sources.complete_at_work)}) {
    for (const std::string& prompt : read_prompt_history(history_file_)) editor_.remember(prompt);
  }

  Frontend frontend() override {
    return {[this](const Event& event) { show(event); },
            [this](const Question& question, const std::stop_token&) { return ask(question); },
            [this](const std::string& question) {
              return answer_in(reply_to(question)).choice == Answer::yes;
            },
            [this] { return interjection(); }};
  }

  std::optional<std::string> read_prompt() override {
    // After an interrupt, what was typed meanwhile may no longer be wanted, so it is only a draft.
    std::optional<std::string> line =
        was_interrupted_ ? std::nullopt : ahead_.take_line([](auto&) { return true; });
    write_to_terminal("\n");
    if (line) {
      say("> " + *line, Tone::plain);
    } else {
      attention_.set_title("ready");
      if (std::exchange(has_worked_long_, false)) attention_.call("done");
      line = read(editor_, {"> ", ahead_.take_rest()});
    }
    if (line && !line->empty()) remember(*line);
    return line;
  }

  std::string reply_to(const std::string& question) override {
    return read_reply(question, Tone::plain, "");
  }

  std::string edit(const std::string& text) override {
    set_busy(false);
    const ScopeExit go_on([this] { set_busy(true); });
    return run_editor(text);
  }

  void say(std::string_view text, Tone tone) override {
    const std::string masked = redactor_->mask(std::string(text));
    if (tone == Tone::diff) return display_.say_diff(masked, "");
    if (tone == Tone::markdown) return display_.say_markdown(masked);
    const std::string_view look = tone == Tone::dim ? style::kDim : "";
    display_.say(masked, tone == Tone::error ? style::kRed : look);
  }

  void offer_draft(const std::string& text) override { ahead_.add_draft(text); }
  void queue(const std::string& line) override { ahead_.add_line(line); }

  void set_busy(bool is_busy) override {
    was_interrupted_ = invocation_.stop().stop_requested();
    is_busy ? ahead_.start() : ahead_.pause();
    display_.set_busy(is_busy);
    if (is_busy) attention_.set_title("working");
    if (is_busy) busy_since_ = Clock::now();
  }

  void set_status(const SessionStatus& status) override {
    status_.set(status.mode, context_and_cost(status));
  }
  std::optional<Mode> take_mode() override { return status_.take_chosen_mode(); }
  bool can_pick() const override { return true; }

  std::optional<std::size_t> pick(const std::string& title,
                                  const std::vector<Choice>& choices) override {
    set_busy(false);
    const ScopeExit go_on([this] { set_busy(true); });
    attention_.set_title("ready");
    return cli::pick(title, choices, keyboard_, is_styled_, invocation_.stop());
  }

 private:
  using Ending = LineEditor::Ending;

  void show(const Event& event) {
    constexpr std::chrono::seconds kLongTask{10};
    if (const auto* done = std::get_if<DoneEvent>(&event))
      has_worked_long_ =
          done->task.status != TaskStatus::interrupted && Clock::now() - busy_since_ >= kLongTask;
    display_.show(event, invocation_.display.style.trace);
  }

  bool take_key_at_work(const Key& key) {
    if (key.kind == Key::Kind::escape)
      invocation_.interrupts.request_stop();
    else if (key.kind == Key::Kind::back_tab)
      status_.choose_next_mode();
    else if (key.text == kControlO)
      display_.show_last_result();
    else
      return false;
    return true;
  }

  std::string run_editor(const std::string& text) {
    keyboard_.release();
    const ScopeExit take_back([this] {
      keyboard_.reclaim();
      if (invocation_.interrupts.signal() == SIGINT)
        invocation_.interrupts.reset();  // It was for the editor.
    });
    return edit_in_editor(text, invocation_.arguments.sources.environment);
  }

  void edit_draft(LineEditor::Reading& reading) {
    try {
      reading.draft = run_editor(reading.draft);
      reading.after_cursor = 0;
    } catch (const std::runtime_error& error) {
      say(error.what(), Tone::error);
    }
  }

  /// At an approval, a new mode is returned as the command that sets it.
  std::optional<std::string> read(LineEditor& editor, LineEditor::Reading reading,
                                  bool is_approval = false) {
    while (true) {
      reading.header = status_.rows();
      const Ending ending = editor.read(reading, invocation_.stop());
      if (ending == Ending::line) return reading.draft;
      if (ending == Ending::end) return std::nullopt;
      if (ending == Ending::double_escape) return "/rewind";
      if (ending == Ending::control_o) display_.show_last_result();
      if (ending == Ending::control_g && !reading.is_reply) edit_draft(reading);
      if (ending != Ending::back_tab || (reading.is_reply && !is_approval)) continue;
      status_.choose_next_mode();
      if (!is_approval) continue;
      ahead_.add_draft(reading.draft);
      return fmt::format("/mode {}", name_of(status_.take_chosen_mode().value_or(Mode::ask)));
    }
  }

  void remember(const std::string& line) {
    editor_.remember(line);
    add_to_prompt_history(history_file_, redactor_->mask(line));
  }

  std::string interjection() {
    std::string said;
    while (const auto line =
               ahead_.take_line([](const std::string& text) { return !is_command(text); })) {
      say("> " + *line, Tone::plain);
      remember(*line);
      said += (said.empty() ? "" : "\n") + *line;
    }
    return said;
  }

  Answer ask(const Question& question) {
    const bool is_diff = question.kind == ActionKind::edit;
    // After a command, the same call is asked about again.
    if (std::exchange(previewed_, question.call_id + question.preview) !=
        question.call_id + question.preview) {
      is_diff ? display_.say_diff(question.preview, question.title)
              : display_.say(question.preview);
      if (const std::size_t lines = split_lines(question.preview).size();
          lines + 6 > screen_size().rows)
        display_.say(count_of(lines, "line") + " in all: scroll up for the start.", style::kYellow);
    } else if (subject_of(question).empty()) {
      display_.say(question.preview);
    }
    if (!question.caution.empty()) display_.say(question.caution, style::kYellow);
    if (is_diff) display_.skip_diff_of(question.call_id);
    if (!subject_of(question).empty()) display_.say(subject_of(question), style::kBold);
    return answer_in(read_reply(choices_for(question), Tone::dim, "Allow " + question.tool + "? "));
  }

  /// `approval` is shown on the line where the user replies.
  std::string read_reply(const std::string& text, Tone tone, const std::string& approval) {
    set_busy(false);
    say(text, tone);
    attention_.set_title("needs an answer");
    attention_.call("needs an answer");
    has_worked_long_ = false;
    keyboard_.discard();  // What was typed before the question does not answer it.
    // Keep an unfinished sentence, or its next letter could be mistaken for an answer.
    const std::string sentence = ahead_.take_sentence();
    std::optional<std::string> reply;
    try {
      reply = read(replies_, {approval + "(y/N) ", sentence, true}, !approval.empty());
    } catch (const Interrupted&) {
      invocation_.interrupts.request_stop();
      throw;
    }
    set_busy(true);
    return reply.value_or("");
  }

  Invocation& invocation_;
  std::shared_ptr<const Redactor> redactor_;
  fs::path history_file_;
  bool is_styled_;
  Attention attention_;
  Keyboard keyboard_;
  StatusLine status_;
  LiveDisplay display_;
  LineEditor editor_;
  LineEditor replies_{keyboard_,
                      is_styled_};  ///< With no history, so that no key recalls an earlier yes.
  TypeAhead ahead_;
  std::string previewed_;
  Deadline busy_since_;
  bool has_worked_long_ = false;
  bool was_interrupted_ = false;
};

}  // namespace

std::unique_ptr<ConversationUi> terminal_ui(Invocation& invocation, const Configuration& config,
                                            TerminalSources sources) {
  return std::make_unique<TerminalUi>(invocation, config, std::move(sources));
}

}  // namespace tenon::cli
