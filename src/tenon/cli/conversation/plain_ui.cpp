
#include "tenon/cli/conversation/conversation_ui.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

class PlainUi final : public ConversationUi {
 public:
  explicit PlainUi(Invocation& invocation) : invocation_(invocation) {
    invocation.display.style.stream = true;
  }

  Frontend frontend() override { return invocation_.frontend(); }

  std::optional<std::string> read_prompt() override {
    Console& console = invocation_.console;
    console.end_line();
    invocation_.display.style.json ? console.err("> ") : console.out("> ");
    const std::optional<std::string> line = read_line(kStandardInput, invocation_.stop());
    if (!line) return std::nullopt;
    if (input_is_terminal()) console.line_was_entered();
    return std::string(trim(without_bom(*line)));
  }

  std::string reply_to(const std::string& question) override {
    return invocation_.questioner.reply_to(question, invocation_.stop());
  }

  void say(std::string_view text, Tone /*tone*/) override { invocation_.console.note(text); }
  void set_busy(bool /*is_busy*/) override {}

 private:
  Invocation& invocation_;
};

}  // namespace

std::unique_ptr<ConversationUi> plain_ui(Invocation& invocation) {
  return std::make_unique<PlainUi>(invocation);
}

}  // namespace tenon::cli
