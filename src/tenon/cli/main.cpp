#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <future>
#include <span>

#include "tenon/app/call_client.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/os/tls_setup.hpp"

namespace tenon::cli {
namespace {

void set_option(Arguments& arguments, const SettingSpec& spec, const std::string& word) {
  ConfigurationSources& sources = arguments.sources;
  if (spec.key == "trust") {
    sources.trust = true;
  } else if (spec.key == "no_trust") {
    sources.skips_untrusted = true;
  } else if (spec.key == "list") {
    arguments.lists = true;
  } else if (spec.key == "fork") {
    arguments.forks = true;
  } else if (spec.key == "keep") {
    arguments.kept_paths.push_back(word);
  } else if (spec.key == "env_file") {
    sources.env_file = word;
  } else if (spec.key == "continue" || spec.key == "resume") {
    arguments.resume = spec.key == "resume" ? word : "";
  } else {
    SettingValue& value = sources.flags[std::string(spec.key)];
    value.words.push_back(word);
    value.origin = spec.flag();
  }
}

void add_options(CLI::App& app, Arguments& arguments) {
  for (const SettingSpec& spec : all_options()) {
    const std::string names =
        spec.short_flag.empty() ? spec.flag() : fmt::format("{},{}", spec.short_flag, spec.flag());
    const auto set = [&arguments, spec](const std::string& word) {
      set_option(arguments, spec, word);
    };
    if (spec.shape == SettingSpec::Shape::toggle) {
      app.add_flag_callback(
          names, [set] { set("true"); }, std::string(spec.help));
    } else {
      app.add_option(names, CLI::callback_t(), std::string(spec.help))
          ->each(set)
          ->take_all()
          ->type_name(std::string(spec.placeholder));
    }
  }
  app.get_option("--resume")->excludes("--continue");
  app.get_option("--no-trust")->excludes("--trust");
}

/// Other programs have subcommands of these names.
bool is_option_word(const std::string& word) {
  return word == "help" || word == "version" || word == "continue" || word == "resume";
}

std::string unexpected(const std::string& word, bool may_be_subcommand) {
  if (is_option_word(word))
    return fmt::format(R"("{0}" was not expected. Did you mean --{0}?)", word);
  return fmt::format(R"("{}" was not expected.{} A task goes in quotes: tenon run "...")", word,
                     may_be_subcommand ? did_you_mean(word, names_of(subcommands())) : "");
}

/// For the first argument that was not understood.
std::string usage_error(const CLI::App* app, const CLI::Error& error) {
  std::vector<std::string> extras = app->remaining(true);
  std::erase(extras, "--");
  if (extras.empty())
    return printable(fmt::format("tenon: {}\n`tenon --help` shows the usage.\n", error.what()));
  const auto flag =
      std::ranges::find_if(extras, [](const std::string& word) { return word.starts_with('-'); });
  if (flag != extras.end()) {
    std::vector<std::string> names = {"help", "version"};
    for (const SettingSpec& spec : all_options()) names.push_back(spec.flag().substr(2));
    const std::string written = flag->substr(0, flag->find('='));
    const std::string nearest = nearest_name(
        written.substr(std::min(written.size(), written.find_first_not_of('-'))), names);
    return printable(fmt::format(
        "tenon: There is no option {}. {}\n", written,
        nearest.empty() ? "`tenon --help` lists them." : "Did you mean --" + nearest + "?"));
  }
  const std::vector<std::string>& prompt = app->get_option("prompt")->results();
  const std::string& word = prompt.empty() ? extras.front() : prompt.front();
  const std::string subcommand =
      app->get_subcommands().empty() ? "" : app->get_subcommands().front()->get_name();
  if (prompt.empty() && !subcommand.empty() && subcommand != "run")
    return printable(fmt::format(
        "tenon: \"{}\" was not expected. `tenon {} --help` shows the usage.\n", word, subcommand));
  return printable("tenon: " + unexpected(word, subcommand.empty()) + "\n");
}

int with_errors_shown(int (*subcommand)(Invocation&), Invocation& invocation) {
  try {
    return subcommand(invocation);
  } catch (const Interrupted&) {
    return kExitInterrupted;
  } catch (const Error& error) {
    invocation.console.note(fmt::format("tenon: {}", error.what()));
    if (error.kind() == ErrorKind::config) return kExitUsage;
  } catch (const std::exception& error) {
    invocation.console.note(fmt::format("tenon: {}", error.what()));
  }
  return kExitFailed;
}

int invoke(int (*subcommand)(Invocation&), Arguments arguments) {
  Invocation invocation(std::move(arguments));
  // If no thread can be started, this does nothing, and libcurl does the work itself.
  const std::future<void> tls_setup = std::async(set_up_tls);
  const int code = with_errors_shown(subcommand, invocation);
  if (!invocation.console.out_failed()) return code;
  invocation.console.note("tenon: Standard output could not be written.");
  return kExitFailed;
}

/// In the order that the parser wants. `--resume` without an id is taken out, since the parser
/// can't tell it from one with an empty id.
std::vector<std::string> words_to_parse(std::span<char*> given, Arguments& arguments) {
  std::vector<std::string> words(given.begin(), given.end());
  const auto end = std::ranges::find(words, "--");
  const auto flag = std::find(words.begin(), end, "--resume");
  // A part of an id may start with its dash, as in -3fa9c1.
  const auto is_option = [](const std::string& word) {
    return word.starts_with("--") || word == "-m" || word == "-C";
  };
  arguments.picks_session = flag != end && (flag + 1 == end || is_option(flag[1]));
  if (arguments.picks_session) words.erase(flag);
  std::ranges::reverse(words);
  return words;
}

/// What the parser can't check. Throws CLI::ParseError.
void check_usage(const Arguments& arguments, bool is_conversation, const std::string& prompt) {
  if (arguments.picks_session && (!is_conversation || arguments.resume))
    throw CLI::ValidationError("--resume needs a session's id here. `tenon sessions` lists them.");
  if (arguments.forks && !arguments.resume && !arguments.picks_session)
    throw CLI::ValidationError("--fork needs --continue or --resume.");
  if (prompt.empty()) return;
  // In a script, one word is more likely a wrong subcommand than a prompt.
  const bool may_be_subcommand =
      is_valid_tool_name(prompt) && (!input_is_terminal() || is_option_word(prompt) ||
                                     !nearest_name(prompt, names_of(subcommands())).empty());
  if (may_be_subcommand || !is_conversation)
    throw CLI::ValidationError(unexpected(prompt, is_conversation));
}

int parse_and_run(int argc, char** argv) {
  occupy_standard_streams();
  Arguments arguments{{{}, current_environment()}};
  if (const auto code = run_as_inner_call({argv + 1, argv + argc}, arguments.sources.environment))
    return *code;
  CLI::App app("An agent for the terminal. With no subcommand, a conversation.", "tenon");
  app.set_version_flag("--version", "tenon " TENON_VERSION);
  app.failure_message(usage_error);
  app.require_subcommand(0, 1);
  add_options(app, arguments);
  std::string prompt;
  app.add_option("prompt", prompt, "The conversation starts with it");
  int (*chosen)(Invocation&) = converse;
  for (const Subcommand& subcommand : subcommands()) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.help);
    parser->callback([&chosen, function = subcommand.run] { chosen = function; });
    // Only for the one that is named: all of them would take a tenth of the time of a start.
    parser->preparse_callback([&, parser](std::size_t) { add_options(*parser, arguments); });
    for (const Operand& operand : subcommand.operands) {
      parser->add_option(operand.name, CLI::callback_t(), operand.help)
          ->each([&](const std::string& word) { arguments.operands.push_back(word); })
          ->required(operand.required);
    }
  }
  try {
    app.parse(words_to_parse({argv + 1, argv + argc}, arguments));
    check_usage(arguments, chosen == converse, prompt);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitUsage;
  }
  if (chosen == converse) arguments.operands = {prompt};
  return invoke(chosen, std::move(arguments));
}

}  // namespace
}  // namespace tenon::cli

int main(int argc, char** argv) {
  try {
    return tenon::cli::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tenon: %s\n", error.what());
    return tenon::cli::kExitFailed;
  }
}
