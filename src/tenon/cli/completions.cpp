#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// With spaces between them; "" unless the option has a fixed set.
std::string values_of(const SettingSpec& option) { return join(option.choices(), " "); }

bool takes_value(const SettingSpec& option) { return option.shape != SettingSpec::Shape::toggle; }

std::string for_bash() {
  std::string flags = "--help --version";
  std::string cases;
  for (const SettingSpec& option : all_options()) {
    flags += " " + option.flag();
    if (!takes_value(option)) continue;
    cases += fmt::format("    {}{}{}) words='{}' ;;\n", option.short_flag,
                         option.short_flag.empty() ? "" : "|", option.flag(), values_of(option));
  }
  return fmt::format(R"(_tenon() {{
  local words=
  case $3 in
{}    *) if [[ $2 == -* ]]; then words='{}'; elif ((COMP_CWORD == 1)); then words='{}'; fi ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _tenon tenon
)",
                     cases, flags, join(names_of(subcommands()), " "));
}

std::string for_zsh() {
  std::string text = "#compdef tenon\n_arguments \\\n";
  for (const SettingSpec& option : all_options()) {
    const std::string values = values_of(option);
    const std::string action =
        values.empty() ? ":value:_files" : fmt::format(":value:({})", values);
    for (const std::string& flag : {option.flag(), std::string(option.short_flag)}) {
      if (flag.empty()) continue;
      text += fmt::format("  {} \\\n", shell_quote(fmt::format("*{}[{}]{}", flag, option.help,
                                                               takes_value(option) ? action : "")));
    }
  }
  return fmt::format("{}  '1:command:({})' '*:argument:_files'\n", text,
                     join(names_of(subcommands()), " "));
}

std::string for_fish() {
  std::string text;
  for (const Subcommand& subcommand : subcommands()) {
    text += fmt::format("complete -c tenon -f -n __fish_use_subcommand -a {} -d {}\n",
                        subcommand.name, shell_quote(subcommand.help));
  }
  for (const SettingSpec& option : all_options()) {
    text += fmt::format("complete -c tenon -l {} -d {}", option.flag().substr(2),
                        shell_quote(option.help));
    if (!option.short_flag.empty()) text += fmt::format(" -s {}", option.short_flag.substr(1));
    const std::string values = values_of(option);
    if (takes_value(option)) text += values.empty() ? " -r" : fmt::format(" -x -a '{}'", values);
    text += "\n";
  }
  return text;
}

}  // namespace

int completions(Invocation& invocation) {
  const std::map<std::string, std::string (*)()> shells = {
      {"bash", for_bash}, {"zsh", for_zsh}, {"fish", for_fish}};
  if (!shells.contains(invocation.operand(0)))
    throw config_error("The shells are bash, zsh and fish.");
  invocation.console.out(shells.at(invocation.operand(0))());
  return kExitDone;
}

}  // namespace tenon::cli
