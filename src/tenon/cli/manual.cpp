#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr const char* kManualStart = R"(.TH TENON 1 "" "tenon )" TENON_VERSION R"("
.SH NAME
tenon \- an agent for the terminal, confined to its workspace
.SH SYNOPSIS
.B tenon
[COMMAND] [OPTIONS]
.SH DESCRIPTION
You give tenon a task. A language model proposes tool calls; tenon checks them, runs them on your
files and feeds the results back until the task is done. With no command, it starts a conversation; type /help there.
)";

constexpr const char* kManualEnd = R"(.SH ENVIRONMENT
A provider's own key, such as DEEPSEEK_API_KEY, chooses that provider. LLM_API_KEY is the key for
\-\-base\-url. With no key, a model runs on this machine. NO_COLOR turns styles off.
.SH FILES
.TP
$XDG_CONFIG_HOME/tenon/
Your config.toml, AGENTS.md, tools/ and skills/.
.TP
\&.tenon/, .mcp.json, .env
A workspace's settings, which apply once they are trusted.
.TP
$XDG_STATE_HOME/tenon/
Sessions, undo data, trust and history.
.SH EXIT STATUS
0 done, 1 failed, 2 wrong usage or settings, 3 stopped at a limit, 130 interrupted.
.SH SEE ALSO
The whole manual is in share/doc/tenon/docs, under the prefix that tenon is installed in.
)";

std::string manual_entry(const std::string& term, const std::string& meaning) {
  const auto escaped = [](std::string text) {
    return replace_all(replace_all(std::move(text), "\\", "\\e"), "-", "\\-");
  };
  return fmt::format(".TP\n\\fB{}\\fR\n\\&{}\n", escaped(term), escaped(meaning));
}

}  // namespace

int manual(Invocation& invocation) {
  std::string text = std::string(kManualStart) + ".SH COMMANDS\n";
  for (const Subcommand& subcommand : subcommands()) {
    std::string term = subcommand.name;
    for (const Operand& operand : subcommand.operands)
      term += fmt::format(fmt::runtime(operand.required ? " <{}>" : " [{}]"), operand.name);
    text += manual_entry(term, subcommand.help);
  }
  text += ".SH OPTIONS\n";
  for (const SettingSpec& option : all_options()) {
    const std::string short_flag =
        option.short_flag.empty() ? "" : fmt::format("{}, ", option.short_flag);
    const std::string variable =
        option.variable.empty() ? "" : fmt::format(". Or set {}", option.variable);
    text += manual_entry(fmt::format("{}{} {}", short_flag, option.flag(), option.placeholder),
                         fmt::format("{}{}.", option.help, variable));
  }
  invocation.console.out(text + kManualEnd);
  return kExitDone;
}

}  // namespace tenon::cli
