#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "tenon/cli/invocation.hpp"

namespace tenon::cli {
namespace {

struct Operand {
  const char* name;
  const char* help;
  bool required = false;
};

struct Subcommand {
  const char* name;
  const char* help;
  int (*run)(Invocation&);
  std::vector<Operand> operands = {};
};

std::vector<Subcommand> subcommands() {
  return {
      {"run", "Do one task, and print the answer", run, {{"prompt", "Piped input is added to it"}}},
      {"demo", "Watch a real task on a sample project", demo},
      {"serve", "Keep the local model loaded", serve},
      {"tools",
       "List the tools; `tools new NAME` writes one of your own",
       list_tools,
       {{"new", "The word new"}, {"name", "NAME for Python, NAME.sh for a script"}}},
      {"mcp", "Serve the tools over MCP, on standard input and output", serve_mcp},
      {"call",
       "Run one tool, with no model",
       call,
       {{"tool", "Its name", true}, {"arguments", "A JSON object, or - to read one from input"}}},
      {"sessions", "List this workspace's sessions", list_sessions},
      {"show", "Print a session", show, {{"id", "Default: the latest"}}},
      {"replay",
       "Make a session's calls again, and compare the results",
       replay,
       {{"session", "An id or a file", true}}},
      {"diff", "Show what the latest task changed", diff},
      {"undo", "Take back what the latest task changed", undo},
      {"redo", "Put back what undo took back", redo},
      {"trust", "Trust this folder's settings", trust},
  };
}

void add_options(CLI::App& app, Arguments& arguments) {
  SettingSources& sources = arguments.sources;
  for (const SettingSpec& spec : setting_table()) {
    const std::string names =
        spec.short_flag.empty() ? spec.flag() : fmt::format("{},{}", spec.short_flag, spec.flag());
    const auto set = [&sources, &spec](const std::string& word) {
      SettingValue& value = sources.flags[std::string(spec.key)];
      value.words.push_back(word);
      value.origin = spec.flag();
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
  app.add_flag_callback(
      "--trust", [&] { sources.trust = true; }, "Trust this folder's settings for one run");
  app.add_option("--env-file", sources.env_file, "Read this in place of .env")->type_name("FILE");
  CLI::Option* latest = app.add_flag_callback(
      "--continue", [&] { arguments.resume = ""; }, "Go on with the latest session");
  app.add_option("--resume", CLI::callback_t(), "Go on with this session")
      ->each([&](const std::string& id) { arguments.resume = id; })
      ->type_name("ID")
      ->excludes(latest);
}

int guarded(int (*subcommand)(Invocation&), Arguments arguments) {
  Invocation invocation(std::move(arguments));
  Console& console = invocation.console;
  try {
    const int code = subcommand(invocation);
    if (!console.out_failed()) return code;
    console.note("tenon: Standard output could not be written.");
  } catch (const Interrupted&) {
    return kExitInterrupted;
  } catch (const Error& error) {
    console.note(fmt::format("tenon: {}", error.what()));
    if (error.kind() == ErrorKind::config) return kExitUsage;
  } catch (const std::exception& error) {
    console.note(fmt::format("tenon: {}", error.what()));
  }
  return kExitFailed;
}

/// Or the next file that is opened would take a closed stream's place, and get its output.
void occupy_standard_streams() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

int parse_and_run(int argc, char** argv) {
  occupy_standard_streams();
  Arguments arguments{{{}, current_environment()}};
  CLI::App app("An agent for the terminal. With no subcommand, a conversation.", "tenon");
  app.set_version_flag("--version", "tenon " TENON_VERSION);
  app.require_subcommand(0, 1);
  add_options(app, arguments);
  int (*chosen)(Invocation&) = converse;
  for (const Subcommand& subcommand : subcommands()) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.help);
    parser->callback([&chosen, function = subcommand.run] { chosen = function; });
    add_options(*parser, arguments);
    for (const Operand& operand : subcommand.operands) {
      parser->add_option(operand.name, CLI::callback_t(), operand.help)
          ->each([&](const std::string& word) { arguments.operands.push_back(word); })
          ->required(operand.required);
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitUsage;
  }
  return guarded(chosen, std::move(arguments));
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
