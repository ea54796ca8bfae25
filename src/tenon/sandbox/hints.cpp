#include "tenon/sandbox/hints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/json.hpp"
#include "tenon/core/secret_text.hpp"
#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

bool runs_git(std::string_view command, std::string_view subcommands) {
  return std::ranges::any_of(possible_commands(command), [&](const ShellWords& words) {
    return fs::path(words[0]).filename() == "git" &&
           std::ranges::any_of(
               words, [&](const std::string& word) { return is_in_list(word, subcommands); });
  });
}

std::vector<Withheld> withheld_git(const Confinement& confinement, FailedCommand failed) {
  const auto& repository = confinement.areas.repository();
  if (!repository && contains(failed.output, "not a git repository")) {
    if (const auto above =
            find_repository(confinement.areas.workspace().root(), confinement.setup.home()))
      return {{fmt::format("the repository {}, because the user named a workspace inside it",
                           above->top.string()),
               Need{Need::Kind::read, above->top}}};
  }
  // git stash says nothing, or little, when it can't lock the index.
  const bool is_silent = is_blank(failed.output) ||
                         has_sign(failed.output, "could not write index|unable to write new index");
  // git names its files from the top of the work tree, wherever it runs.
  const bool names_own_file =
      contains(failed.output, " .git/") && has_sign(failed.output, "read-only file system");
  const bool writes =
      runs_git(failed.command, "stash add commit checkout switch restore reset merge rebase") &&
      !runs_git(failed.command, "list show");
  if (repository && (names_own_file || (is_silent && writes)) &&
      confinement.mounts->access_to(repository->git_folder) != Access::write)
    return {withheld_git_writes()};
  return {};
}

/// To fetch or push, git needs both its own folder and the remote. One question should cover both.
std::vector<Withheld> withheld_from_transfer(const Confinement& confinement, FailedCommand failed) {
  const auto& repository = confinement.areas.repository();
  const std::vector<Need>& needs = confinement.rights.needs;
  if (!repository || !runs_git(failed.command, "pull fetch push")) return {};
  std::vector<Withheld> found;
  if (!wants(needs, Need::Kind::git)) found.push_back(withheld_git_writes());
  const std::string settings = read_git_file(repository->git_folder / "config");
  const std::size_t origin = settings.find("[remote \"origin\"]");
  if (origin == std::string::npos || wants(needs, Need::Kind::network) ||
      std::ranges::any_of(needs, &Need::is_relayed))
    return found;
  const std::vector<std::string> urls =
      urls_in(settings.substr(origin, settings.find("\n[", origin) - origin));
  if (const auto remote = urls.empty() ? std::nullopt : authority_of(urls.front()))
    found.push_back(withheld_server(*remote));
  return found;
}

std::vector<Withheld> withheld_credentials(const Confinement& confinement, FailedCommand failed) {
  if (!has_sign(
          failed.output,
          "could not read username|could not read password|permission denied (publickey|host key "
          "verification failed|e401|eneedauth|401 client error|401 error"))
    return {};
  const auto exists = [&](std::string_view name) {
    return path_exists(confinement.setup.home() / name);
  };
  if (std::ranges::none_of(credential_file_names(), exists) &&
      std::ranges::none_of(words_of(".ssh .npmrc .gitconfig"), exists))
    return {};
  return {
      {"the user's credentials. The user can run the command, or pass a token with --pass-env"}};
}

std::vector<Withheld> withheld_secrets(const Confinement& confinement, FailedCommand failed) {
  if (wants(confinement.rights.needs, Need::Kind::secrets) ||
      contains(failed.output, "must not be committed"))
    return {};
  const bool rejects_value =
      has_sign(failed.output,
               "hidden-by-tenon|authentication failed|invalid api key|incorrect api "
               "key|invalid token|access denied for user|wrongpass");
  std::vector<std::string> names;
  for (const Guard& guard : confinement.guards) {
    if (!guard.grant.content || !contains(*guard.grant.content, kStandInMark)) continue;
    const std::string name = guard.grant.path.filename();
    const bool is_named =
        contains(failed.output, name) || (!is_dotenv_path(name) && contains(failed.command, name));
    // A stand-in for `.env` is well formed, so its name alone is no sign.
    if (rejects_value || (is_named && !is_dotenv_path(name)))
      names.push_back(guard.grant.path.lexically_relative(confinement.folder));
  }
  if (names.empty()) return {};
  return {{fmt::format("the real content of {}", first_few(names, 3)), Need{Need::Kind::secrets}}};
}

/// A blank file gives no error of its own, and git's error for a device does not name the cause.
std::vector<Withheld> withheld_by_rules(const Confinement& confinement, FailedCommand failed) {
  std::vector<std::string> names;
  for (const Guard& guard : confinement.guards) {
    const auto is_named = [&](const fs::path& file) {
      const std::string name = file.filename();
      const auto joins = [](char c) { return c == '-'; };
      return has_word(failed.output, name, joins) || has_word(failed.command, name, joins);
    };
    const bool has_missing_module =
        guard.kind == GuardKind::denied && guard.grant.access == Access::none &&
        is_in_dependency_folder((guard.grant.path / "").native()) &&
        has_sign(failed.output, "cannot find|no module named|not found");
    if (has_missing_module || is_named(guard.grant.git_obstacle) ||
        std::ranges::any_of(guard.grant.blanks, is_named, &BlankFile::path))
      names.push_back(guard.grant.path.lexically_relative(confinement.folder));
  }
  if (names.empty()) return {};
  return {{first_few(names, 3) + ", because of a --deny rule"}};
}

std::vector<Withheld> withheld_variables(const Confinement& confinement, FailedCommand failed) {
  std::vector<Withheld> found;
  for (const auto& [name, value] : confinement.areas.workspace().paths.options().environment) {
    if (confinement.variables.contains(name) || name.size() < 4) continue;
    const bool is_needed_proxy = wants(confinement.rights.needs, Need::Kind::network) &&
                                 ascii_lower(name).ends_with("_proxy") &&
                                 has_sign(failed.output, "resolv|connect|timed out|unreachable");
    if (is_needed_proxy || contains(failed.output, name) || contains(failed.command, "$" + name) ||
        contains(failed.command, "${" + name))
      found.push_back(
          {fmt::format("the variable {0}, which the user can pass with --pass-env {0}", name)});
  }
  return found;
}

/// In `pip install x | tail`, the exit code hides a failure. Only clear signs count then.
std::vector<Withheld> withheld_despite_success(const Confinement& confinement, FailedCommand ran) {
  const bool is_compound = ran.command.find_first_of("|;\n") != std::string_view::npos;
  const auto downloads = [&](const Ecosystem& one) {
    return !one.settings.empty() && is_used_by(one, ran.command);
  };
  std::vector<Withheld> found;
  if (is_compound || (ran.command.starts_with("git ") && contains(ran.output, "unable to unlink")))
    found = withheld_paths(confinement, ran);
  if (is_compound && runs_git(ran.command, "stash"))
    std::ranges::move(withheld_git(confinement, ran), std::back_inserter(found));
  if (is_compound && !is_blank(ran.output) &&
      (std::ranges::any_of(ecosystems(), downloads) ||
       has_sign(ran.command, "curl |wget |git clone")))
    std::ranges::move(withheld_network(confinement, ran), std::back_inserter(found));
  return found;
}

std::string hint_text(const std::vector<Withheld>& all, const Rights& rights, bool offers_needs) {
  constexpr std::size_t kMaxNamed = 5;
  std::vector<std::string> things;
  std::vector<Need> needs = rights.needs;
  for (const auto& [what, need] : all) {
    if (things.size() == kMaxNamed || std::ranges::count(things, what) > 0) continue;
    things.push_back(what);
    if (need && std::ranges::count(needs, *need) == 0) needs.push_back(*need);
  }
  if (things.empty()) return "";
  std::vector<std::string> names;
  names.reserve(needs.size());
  for (const Need& need : needs) names.push_back(to_text(need.name()));
  std::string advice =
      fmt::format(" To get it, run the command again with needs: [{}].", join(names, ", "));
  const auto only_reads = [](const Need& need) { return need.kind == Need::Kind::read; };
  if (!rights.writes && !rights.was_not_asked && !std::ranges::all_of(needs, only_reads))
    advice = " The mode is read-only.";
  if (!offers_needs || needs.size() == rights.needs.size()) advice.clear();
  return fmt::format("\n[The sandbox withheld {}.{}]", join(things, "; "), advice);
}

}  // namespace

Withheld withheld_git_writes() { return {"writing to the git repository", Need{Need::Kind::git}}; }

bool has_sign(std::string_view text, std::string_view signs) {
  const std::string lower = ascii_lower(text);
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
  return std::ranges::any_of(split(signs, '|'), [&](std::string_view sign) {
    for (auto at = lower.find(sign); at != std::string::npos; at = lower.find(sign, at + 1)) {
      if (at == 0 || !is_letter(lower[at - 1]) || !is_letter(sign.front()) ||
          sign.starts_with("t "))
        return true;
    }
    return false;
  });
}

std::string sandbox_hint(const Confinement& confinement, FailedCommand failed, bool has_failed,
                         bool offers_needs) {
  constexpr std::size_t kMaxExaminedBytes = 200'000;  // A tool that calls another may get 100 MB.
  const std::string examined = keep_ends(failed.output, kMaxExaminedBytes, "\n");
  failed.output = examined;
  std::vector<Withheld> all;
  std::string other_failures;
  for (const auto& [message, need] : confinement.host_failures) {
    if (!need)
      other_failures += fmt::format("\n[{}.]", message);
    else
      all.push_back({"a host: " + message, need});
  }
  if (has_failed) {
    std::ranges::move(withheld_variables(confinement, failed), std::back_inserter(all));
    for (const auto find : {withheld_network, withheld_paths, withheld_git, withheld_by_rules,
                            withheld_secrets, withheld_credentials}) {
      if (confinement.rights.tier != Tier::off)
        std::ranges::move(find(confinement, failed), std::back_inserter(all));
    }
  }
  if (!has_failed && confinement.rights.tier != Tier::off) {
    std::ranges::move(withheld_despite_success(confinement, failed), std::back_inserter(all));
    FailedCommand without_output = failed;  // A listing names many files that were not read.
    without_output.output = "";
    std::ranges::move(withheld_by_rules(confinement, without_output), std::back_inserter(all));
  }
  if (has_failed &&
      std::ranges::any_of(all, [](const Withheld& one) { return one.need.has_value(); }))
    std::ranges::move(withheld_from_transfer(confinement, failed), std::back_inserter(all));
  return other_failures + hint_text(all, confinement.rights, offers_needs);
}

}  // namespace tenon
