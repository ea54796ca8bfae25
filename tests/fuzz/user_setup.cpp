// A file of hooks, what a hook prints, an imported rule, and a command with its arguments.
#include "support.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/hook_file.hpp"
#include "tenon/tools/claude/hook_format.hpp"
#include "tenon/tools/claude/tool_names.hpp"
#include "tenon/tools/definitions/command_template.hpp"

namespace tenon::fuzz {
namespace {

template <typename Check>
void unless_refused(const Check& check) {
  try {
    check();
  } catch (const ToolError& error) {
    require(!is_blank(error.what()), "a refusal has a reason");
  }
}

void check_hook_output(const std::string& printed) {
  for (const HookEvent event : {HookEvent::pre_tool_use, HookEvent::post_tool_use}) {
    HookInput input{.event = event, .tool = "run_command", .tool_source = "built-in"};
    input.arguments = Json::object();
    unless_refused([&] {
      const HookOutput output = claude::read_hook_result(input, {{}, printed, ""});
      require(!output.arguments || output.arguments->is_object(), "arguments are an object");
    });
  }
}

void check_command(const std::string& text, const std::string& arguments) {
  const Definition command{"name", "name.md", Dialect::claude, FrontMatter(text)};
  const auto commands_with = [&](const std::string& words) {
    return std::ranges::count(expand_command(command, words, "/work"), true,
                              &PromptPiece::is_command);
  };
  require(commands_with(arguments) == commands_with(""), "an argument adds no command");
}

}  // namespace

void user_setup(std::string_view input) {
  const std::string text = make_valid_utf8(take_section(input));
  const SetupFile file{"/missing/.claude/settings.json", Dialect::claude, "/missing"};
  for (const HookCommand& hook : read_hooks(json_or_null(text), file, {}).hooks)
    require(hook.is_confined && hook.seconds > 0, "an imported hook is confined, and can run");
  check_hook_output(text);
  unless_refused([&] { claude::translate_rule({ImportedRule::Kind::deny, text, file}, "/home"); });
  unless_refused([&] { check_command(text, make_valid_utf8(input)); });
}

}  // namespace tenon::fuzz
