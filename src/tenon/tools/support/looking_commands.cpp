#include "tenon/tools/support/looking_commands.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Arguments = std::span<const std::string>;

/// Lists are words with a space between them.
struct LookingPrograms {
  std::string_view names;
  std::string_view writing_options =
      {};                           ///< An argument that starts with one of these changes things.
  std::string_view only_with = {};  ///< If it has arguments, one must be among these.
};

constexpr auto kLookingPrograms = std::to_array<LookingPrograms>({
    {"basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep file grep head "
     "hexdump id jq ls md5sum nl nproc od printf pwd readlink realpath rg sha1sum sha256sum stat "
     "strings tac tail test tr true type uname uniq wc which whoami"},
    {"date", "-s --set"},
    {"fd fdfind", "-x -X --exec"},
    {"find", "-delete -exec -ok -fprint -fls"},
    {"sed", "-i --in-place -ni", "-n"},
    {"sort tree", "-o --output"},
});

constexpr auto kLookingGitCommands = std::to_array<LookingPrograms>({
    {"blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-tree "
     "merge-base name-rev rev-list rev-parse shortlog show show-ref status version --version",
     "--output"},
    {"branch", "-d -D -m -M -c -C -f -u --delete --move --copy --force --set --unset",
     "-a -r -v -vv -av -avv --all --remotes --list --show-current --contains --merged --no-merged"},
    {"tag", "-d -a -f --delete", "-l -n --list --contains --points-at"},
    {"remote", "add remove rm rename set- update prune show", "-v get-url"},
    {"config", "", "-l --list --get --get-all --get-regexp"},
    {"reflog", "expire delete"},
});

bool looks_by(std::span<const LookingPrograms> table, Arguments words) {
  const auto row = std::ranges::find_if(
      table, [&](const LookingPrograms& one) { return is_in_list(words.front(), one.names); });
  if (row == table.end()) return false;
  const Arguments arguments = words.subspan(1);
  const auto writes = [&](const std::string& word) {
    return std::ranges::any_of(split(row->writing_options, ' '), [&](std::string_view option) {
      return !option.empty() && word.starts_with(option);
    });
  };
  return std::ranges::none_of(arguments, writes) &&
         (row->only_with.empty() || arguments.empty() ||
          std::ranges::any_of(arguments,
                              [&](auto& word) { return is_in_list(word, row->only_with); }));
}

bool git_only_looks(Arguments words) {
  while (!words.empty() && is_in_list(words.front(), "-C -P --no-pager --no-optional-locks"))
    words = words.subspan(std::min<std::size_t>(words.front() == "-C" ? 2 : 1, words.size()));
  if (words.size() >= 2 && is_in_list(words[0], "stash worktree submodule"))
    return is_in_list(words[1], "list show status");
  return !words.empty() && looks_by(kLookingGitCommands, words);
}

}  // namespace

bool only_looks(std::string_view command) {
  const auto parts = parse_plain_command(command);
  return parts && std::ranges::all_of(*parts, [](const ShellWords& words) {
           return words.front() == "git" ? git_only_looks(Arguments(words).subspan(1))
                                         : looks_by(kLookingPrograms, words);
         });
}

}  // namespace tenon
