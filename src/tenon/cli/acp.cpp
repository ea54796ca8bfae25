// `tenon acp`. An editor gets those commands of the conversation that need no terminal.

#include "tenon/acp/server.hpp"
#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/undo_dialog.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// For one command. It joins the parts of a diff, so that they are one block.
class EditorUi final : public ConversationUi {
 public:
  explicit EditorUi(const acp::CommandContext& context) : context_(context) {}

  Frontend frontend() override { return {}; }
  std::optional<std::string> read_prompt() override { return std::nullopt; }
  std::string reply_to(const std::string& /*question*/) override { return ""; }
  std::string edit(const std::string& text) override { return text; }
  void offer_draft(const std::string& /*text*/) override {}
  void queue(const std::string& /*line*/) override {}

  void say(std::string_view text, Tone tone) override {
    constexpr std::size_t kMaxDiffBytes = 1'000'000;
    if (tone == Tone::diff) {
      if (diff_.size() <= kMaxDiffBytes) diff_ += text;
      return;
    }
    if (diff_.size() > kMaxDiffBytes)
      diff_ =
          diff_.substr(0, diff_.rfind('\n', kMaxDiffBytes) + 1) + "[`tenon diff` shows the rest.]";
    if (!diff_.empty()) context_.show(std::exchange(diff_, {}), "diff");
    context_.show(text, "");
  }

  UndoConfirmation undo_confirmation() override {
    return [this](const UndoPlan& plan) {
      return context_.confirm("Undo these changes?", describe_plan(plan))
                 ? std::optional(std::vector<std::string>())
                 : std::nullopt;
    };
  }

 private:
  const acp::CommandContext& context_;
  std::string diff_;
};

}  // namespace

int serve_editor(Invocation& invocation) {
  // An editor logs in by adding this word to the command that it has been given.
  if (invocation.operand(0) == "login") return login(invocation);
  if (!invocation.arguments.operands.empty() || invocation.arguments.resume)
    throw config_error("Write `tenon acp`. The editor chooses the sessions.");
  if (input_is_terminal())
    invocation.console.note("tenon: This is for an editor to start. Ctrl-D ends it.");
  const auto run_command = [&](const std::string& line, const acp::CommandContext& context) {
    EditorUi ui(context);
    std::string plan;
    std::optional<Prompt> next_task;
    run_command_line({invocation, ui, context.session, plan, next_task, context.stop}, line);
  };
  acp::serve_editor(invocation.arguments.sources,
                    {commands_for_editors(), commands_from(nullptr, ""), run_command},
                    kStandardInput, kStandardOutput, invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
