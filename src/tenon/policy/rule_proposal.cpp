#include "tenon/policy/rule_proposal.hpp"

#include <algorithm>
#include <cstring>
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
    " . builtin busybox bwrap catchsegv ccache chroot chrt command cross-env direnv doas dotenv ed "
    "emacs entr eval ex exec expect "
    "fakeroot firejail flock gdb hyperfine ionice less lldb ltrace mpiexec mpirun nano nice "
    "nix-shell nodemon nohup nsenter nvim parallel "
    "perf proxychains runuser sccache screen script setsid source srun ssh stdbuf strace su sudo "
    "taskset timeout tmux unbuffer unshare "
    "valgrind vi vim watch watchexec xargs ";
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
    " chmod chown cmake cp curl dd fd find kill killall ln mv mysql pkill psql redis-cli rm rmdir "
    "rsync "
    "scp "
    "sed shred sqlite3 tar tee truncate wget ";

/// The same, for subcommands.
constexpr std::string_view kRiskySubcommands =
    " apply bisect branch checkout clean config delete destroy down filter-branch gc kill prune "
    "publish push rebase reflog remote "
    "remove reset restore rm rmi stash stop submodule switch system tag uninstall unpublish "
    "update-ref volume worktree ";
/// Their `run` and `exec` take any command.
constexpr std::string_view kContainerTools = " docker kubectl podman ";

/// `/usr/bin/python3.12-dbg` is `python`.
std::string program_name(const std::string& word) {
  std::string name = ascii_lower(word.substr(word.rfind('/') + 1));
  for (const char* family : {"python", "pypy", "perl", "php", "ruby", "lua"}) {
    const std::string_view rest =
        std::string_view(name).substr(std::min(name.size(), std::strlen(family)));
    if (name.starts_with(family) && rest.find_first_of("0123456789") == 0) return family;
  }
  const std::size_t last = name.find_last_not_of("0123456789.");
  return last == std::string::npos || name == "sqlite3" ? name : name.substr(0, last + 1);
}

bool is_operand(Words words, std::size_t at) {
  return at < words.size() && !words[at].starts_with('-') && !words[at].starts_with("/dev/");
}

bool is_script_name(Words words, std::size_t at) {
  return is_operand(words, at) && words[at].find_first_of("./") != std::string::npos;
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
  const bool has_plain_option =
      words.size() > 2 && is_in_list(words[1], name == "python" ? "-u -B -O" : "run");
  if (has_plain_option && is_script_name(words, 2)) return pattern_of(words.first(3), true);
  if (name == "python" && words.size() > 2 && words[1] == "-m") {
    const bool runs_code =
        is_in_list(words[2], "IPython asyncio cProfile code ipdb pdb profile runpy timeit trace");
    if (runs_code) return std::nullopt;
    return pattern_of(words.first(words[2] == "pip" && words.size() > 3 ? 4 : 3), true);
  }
  if (words.size() > 1 && (words[1] == "test" || words[1] == "--test"))
    return pattern_of(words.first(2), true);
  return is_script_name(words, 1) && !name.ends_with("awk") ? pattern_of(words.first(2), true)
                                                            : std::nullopt;
}

std::optional<std::string> pattern_for_program(Words words) {
  if (!is_operand(words, 0)) return std::nullopt;
  const std::string name = program_name(words[0]);
  if (is_in_list(name, kWrappers) || name.ends_with("-run") || name.ends_with("-exec"))
    return std::nullopt;
  if (is_in_list(name, kInterpreters)) return pattern_for_interpreter(words, name);
  if (is_in_list(name, kOnlyAsWritten)) return pattern_of(words, false);
  if (!is_in_list(name, kSuites)) return pattern_of(words.first(1), true);
  const auto is_risky = [&](const std::string& word) {
    return is_in_list(word, kRiskySubcommands) ||
           (is_in_list(name, kContainerTools) && (word == "run" || word == "exec"));
  };
  if (std::ranges::any_of(words.first(std::min<std::size_t>(words.size(), 3)), is_risky))
    return pattern_of(words, false);
  const bool has_two_levels =
      words.size() > 1 &&
      (is_in_list(words[1], "compose exec pip run run-script tool") || name == "gh");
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
