#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/conversation/conversation_ui.hpp"
#include "tenon/cli/terminal/live_display.hpp"
#include "tenon/cli/terminal/prompt_history.hpp"
#include "tenon/cli/terminal/type_ahead.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

class TerminalUi final : public ConversationUi {
 public:
  TerminalUi(Invocation& invocation, const Configuration& config, Completer complete)
      : invocation_(invocation),
        redactor_(config.redactor),
        history_file_(config.folders.state / "history.jsonl"),
        display_(value_of(config.environment, "NO_COLOR").empty()),
        editor_(keyboard_, std::move(complete)) {
    for (const std::string& prompt : read_prompt_history(history_file_)) editor_.remember(prompt);
  }

  Frontend frontend() override {
    return {[this](const Event& event) { display_.show(event, invocation_.display.style.trace); },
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
      line = editor_.read({"> ", ahead_.take_rest()}, invocation_.stop());
    }
    if (line && !line->empty()) remember(*line);
    return line;
  }

  std::string reply_to(const std::string& question) override {
    return read_reply(question, false, "");
  }

  void say(std::string_view text, Tone tone) override {
    const std::string_view look = tone == Tone::dim ? style::kDim : "";
    display_.say(redactor_->mask(std::string(text)), tone == Tone::error ? style::kRed : look,
                 tone == Tone::diff);
  }

  void set_busy(bool is_busy) override {
    was_interrupted_ = invocation_.stop().stop_requested();
    is_busy ? ahead_.start() : ahead_.pause();
    display_.set_busy(is_busy);
  }

 private:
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
    display_.say(question.preview, {}, is_diff);
    if (!question.caution.empty()) display_.say(question.caution, style::kYellow);
    if (const std::size_t lines = split_lines(question.preview).size();
        lines + 4 > screen_size().rows) {
      display_.say(count_of(lines, "line") + " in all: scroll up for the start.", style::kYellow);
    }
    if (is_diff) display_.skip_diff_of(question.call_id);
    return answer_in(read_reply(choices_for(question), true, "Allow " + question.tool + "?"));
  }

  /// `ending` is shown on the line where the user replies.
  std::string read_reply(const std::string& text, bool is_dim, const std::string& ending) {
    set_busy(false);
    say(text, is_dim ? Tone::dim : Tone::plain);
    keyboard_.discard();  // What was typed before the question does not answer it.
    // Keep an unfinished sentence, or its next letter could be mistaken for an answer.
    const std::string sentence = ahead_.take_sentence();
    std::optional<std::string> reply;
    try {
      reply = replies_.read({ending + (ending.empty() ? "" : " ") + "(y/N) ", sentence, true},
                            invocation_.stop());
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
  Keyboard keyboard_;
  LiveDisplay display_;
  LineEditor editor_;
  LineEditor replies_{keyboard_};  ///< With no history, so that no key recalls an earlier yes.
  TypeAhead ahead_{keyboard_, [this] { invocation_.interrupts.request_stop(); },
                   [this](std::string typed) { display_.set_draft(std::move(typed)); }};
  bool was_interrupted_ = false;
};

}  // namespace

std::unique_ptr<ConversationUi> terminal_ui(Invocation& invocation, const Configuration& config,
                                            Completer complete) {
  return std::make_unique<TerminalUi>(invocation, config, std::move(complete));
}

}  // namespace tenon::cli
