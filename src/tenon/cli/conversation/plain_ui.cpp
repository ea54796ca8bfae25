
#include <deque>

#include "tenon/cli/conversation/conversation_ui.hpp"
#include "tenon/cli/piped_text.hpp"
#include "tenon/cli/terminal/external_editor.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

class PlainUi final : public ConversationUi {
 public:
  PlainUi(Invocation& invocation, const std::string& encoding)
      : invocation_(invocation), encoding_(input_is_terminal() ? "" : encoding) {
    invocation.display.style.stream = true;
  }

  Frontend frontend() override { return invocation_.frontend(); }

  std::optional<std::string> read_prompt() override {
    Console& console = invocation_.console;
    console.end_line();
    if (!queued_.empty()) {
      std::string line = std::move(queued_.front());
      queued_.pop_front();
      console.note("> " + line);
      return line;
    }
    invocation_.display.style.json ? console.err("> ") : console.out("> ");
    const std::optional<std::string> line = read_line(kStandardInput, invocation_.stop());
    if (!line) return std::nullopt;
    if (input_is_terminal()) console.line_was_entered();
    const PipedText piped = decode_piped(*line, encoding_);
    if (!piped.caution.empty()) console.note("warning: " + piped.caution);
    return std::string(trim(piped.text));
  }

  std::string reply_to(const std::string& question) override {
    return invocation_.questioner.reply_to(question, invocation_.stop());
  }

  void say(std::string_view text, Tone /*tone*/) override { invocation_.console.note(text); }
  void offer_draft(const std::string& text) override {
    invocation_.console.note("The prompt was:\n" + text);
  }
  void queue(const std::string& line) override { queued_.push_back(line); }

  std::string edit(const std::string& text) override {
    return edit_in_editor(text, invocation_.arguments.sources.environment);
  }

 private:
  Invocation& invocation_;
  std::string encoding_;
  std::deque<std::string> queued_;
};

}  // namespace

std::unique_ptr<ConversationUi> plain_ui(Invocation& invocation, const Configuration& config) {
  return std::make_unique<PlainUi>(invocation, config.settings.encoding);
}

}  // namespace tenon::cli
