#include "tenon/policy/rule_proposal.hpp"

#include <algorithm>
#include <span>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Words = std::span<const std::string>;

// Each list has a space around each item.
constexpr std::string_view kInterpreters =
    " ash awk bash bun csh dash deno elixir erl fish gawk ghci groovy guile ipython irb java "
    "jshell "
    "julia ksh lua luajit mawk node nodejs nu perl php powershell pwsh pypy python pythonw r "
    "rscript "
    "ruby scala sh tclsh tcsh ts-node tsx zsh ";
/// They run any program that their arguments name.
constexpr std::string_view kWrappers =
    " . builtin busybox chroot command doas eval exec flock gdb ionice nice nohup parallel script "
    "setsid source ssh stdbuf strace su sudo taskset unshare watch xargs ";
/// What follows is a command of its own.
constexpr std::string_view kRunners =
    "env,time,npx,bunx,uvx,uv run,uv tool run,poetry run,pdm run,hatch run,pipenv run,pipx run,"
    "pixi run,conda run,bundle exec,npm exec,pnpm exec,pnpm dlx,yarn exec,yarn dlx";
/// Their first words say what they do.
constexpr std::string_view kSuites =
    " apt apt-get brew bundle cargo composer conda docker dotnet gem gh git go gradle gradlew "
    "hatch "
    "helm just kubectl make mvn mvnw npm pdm pip pipenv pipx pixi pnpm podman poetry rake rustup "
    "systemctl task terraform uv yarn ";
/// Other arguments could do much more harm, or run other programs.
constexpr std::string_view kOnlyAsWritten =
    " chmod chown cp curl dd fd find kill killall ln mv mysql pkill psql redis-cli rm rmdir rsync "
    "scp "
    "sed shred sqlite3 tar tee truncate wget ";

bool is_listed_in(std::string_view list, const std::string& word) {
  return contains(list, " " + word + " ");
}

/// `/usr/bin/python3.12` is `python`.
std::string program_name(const std::string& word) {
  std::string name = ascii_lower(word.substr(word.rfind('/') + 1));
  const std::size_t last = name.find_last_not_of("0123456789.");
  return last == std::string::npos || name == "sqlite3" ? name : name.substr(0, last + 1);
}

bool is_operand(Words words, std::size_t at) {
  return at < words.size() && !words[at].starts_with('-') && !words[at].starts_with("/dev/");
}

/// Without `is_open`, it allows no more arguments.
std::optional<std::string> pattern_of(Words words, bool is_open) {
  const auto is_special = [](const std::string& word) {
    return word.empty() || has_wildcard(word) ||
           word.find_first_of(" \t\n'\"$`<>(){}&!;|#") != std::string::npos;
  };
  if (std::ranges::any_of(words, is_special)) return std::nullopt;
  return join(words, " ") + (is_open ? " *" : "");
}

/// How many words come before the real program.
std::size_t runner_words(Words words) {
  if (contains(words[0], "=")) return 1;
  if (words[0] == "timeout" && is_operand(words, 1)) return 2;
  for (const std::string_view runner : split(kRunners, ',')) {
    const std::vector<std::string_view> names = split(runner, ' ');
    if (names.size() <= words.size() && program_name(words[0]) == names[0] &&
        std::equal(names.begin() + 1, names.end(), words.begin() + 1))
      return names.size();
  }
  return 0;
}

std::optional<std::string> pattern_for_interpreter(Words words, const std::string& name) {
  if (name == "python" && words.size() > 2 && words[1] == "-m") {
    const bool runs_code = is_listed_in(" cProfile code pdb profile runpy timeit trace ", words[2]);
    if (runs_code) return std::nullopt;
    return pattern_of(words.first(words[2] == "pip" && words.size() > 3 ? 4 : 3), true);
  }
  if (words.size() > 1 && (words[1] == "test" || words[1] == "--test"))
    return pattern_of(words.first(2), true);
  const bool is_script = is_operand(words, 1) && words[1].find_first_of("./") != std::string::npos;
  return is_script && !name.ends_with("awk") ? pattern_of(words.first(2), true) : std::nullopt;
}

std::optional<std::string> pattern_for_program(Words words) {
  if (!is_operand(words, 0)) return std::nullopt;
  const std::string name = program_name(words[0]);
  if (is_listed_in(kWrappers, name) || name == "timeout") return std::nullopt;
  if (is_listed_in(kInterpreters, name)) return pattern_for_interpreter(words, name);
  if (is_listed_in(kOnlyAsWritten, name)) return pattern_of(words, false);
  if (!is_listed_in(kSuites, name)) return pattern_of(words.first(1), true);
  const bool has_two_levels =
      words.size() > 1 &&
      (is_listed_in(" compose exec pip run run-script tool ", words[1]) || name == "gh");
  const std::size_t count = has_two_levels ? 3 : 2;
  if (is_operand(words, 1) && is_operand(words, count - 1))
    return pattern_of(words.first(count), true);
  return pattern_of(words, false);
}

}  // namespace

std::optional<std::string> pattern_for(const ShellWords& command) {
  Words rest = command;
  while (!rest.empty() && runner_words(rest) > 0) rest = rest.subspan(runner_words(rest));
  const auto runner = pattern_of(Words(command).first(command.size() - rest.size()), false);
  const auto program = pattern_for_program(rest);
  if (!runner || !program) return std::nullopt;
  return runner->empty() ? *program : *runner + " " + *program;
}

}  // namespace tenon
