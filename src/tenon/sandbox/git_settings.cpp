#include "tenon/sandbox/git_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/git_repository.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

constexpr std::string_view kExcludes = "core.excludesfile";
constexpr std::string_view kAttributes = "core.attributesfile";

/// These hold credentials, or need a key, a terminal or a daemon that commands can't reach.
constexpr std::string_view kLeftOut =
    " credential sendemail imap gpg maintenance http.extraheader http.cookiefile http.sslcert "
    "http.proxy "
    "core.askpass core.fsmonitor sequence.editor commit.gpgsign tag.gpgsign tag.forcesignannotated "
    "push.gpgsign ";

bool is_left_out(const GitSetting& setting) {
  const std::string value = setting.value.value_or("");
  const auto has_credentials = [](const std::string& text) {
    return without_url_credentials(text) != text || !url_password(text).empty();
  };
  return contains(kLeftOut, " " + setting.section + " ") ||
         contains(kLeftOut, " " + setting.name() + " ") || looks_secret(setting.key, "") ||
         has_credentials(value) || has_credentials(setting.subsection) ||
         (setting.section == "alias" &&
          std::ranges::any_of(split(replace_all(value, "=", " "), ' '), looks_generated));
}

std::string literal_pattern(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (contains("\\*?[!#", {&c, 1})) pattern += '\\';
    pattern += c == '"' || static_cast<unsigned char>(c) <= ' ' ? '?' : c;
  }
  return pattern;
}

/// Matches exactly that file, in the repository that contains it.
std::string pattern_for(const fs::path& file) {
  const fs::path top = worktree_above(file);
  // With no repository yet, a command may make one in any folder above the file.
  return literal_pattern(top.has_relative_path() ? "/" + file.lexically_relative(top).string()
                                                 : file.filename().string());
}

/// A command with the need `git` can make a repository include any file, so nothing else is taken.
std::string identity_in(const fs::path& file) {
  std::vector<GitSetting> settings = parse_git_config(read_or_empty(file));
  std::erase_if(settings, [](const GitSetting& setting) {
    return !contains(" user author committer ", " " + setting.section + " ") ||
           (setting.key != "name" && setting.key != "email");
  });
  return settings.empty() ? "" : git_config_text(settings);
}

std::vector<GitSetting> own_settings(const Areas& areas) {
  // A checkout can make git track a hidden file. git then keeps the content that it has.
  const std::string refusal = fmt::format(
      "if ! grep -qs {} -- %f && ! grep -qszxE '{}+' -- %f; then cat; "
      "elif ! git cat-file blob :%f 2>/dev/null; then "
      "echo %f is a stand-in for a hidden file, and must not be committed. >&2; exit 1; fi",
      kStandInMark, kShortStandInByte);
  // Work in the background would be killed with the sandbox, and leave its lock behind.
  std::vector<GitSetting> settings = {{"gc", "autodetach", "false"},
                                      {"maintenance", "autodetach", "false"},
                                      {"gc", "worktreepruneexpire", "never"},
                                      {"filter", "clean", refusal, std::string(kStandInMark)},
                                      {"filter", "smudge", "cat", std::string(kStandInMark)},
                                      {"filter", "required", "true", std::string(kStandInMark)}};
  // git distrusts another user's repository because its settings can run programs. Here those
  // programs are sandboxed.
  for (const Area& area : areas.folders()) settings.push_back({"safe", "directory", area.root()});
  if (areas.repository()) settings.push_back({"safe", "directory", areas.repository()->worktree});
  return settings;
}

}  // namespace

GitSettings::GitSettings(const Areas& areas, fs::path folder)
    : areas_(areas), folder_(std::move(folder)) {}

GitSettings::GlobalFile GitSettings::global_file(const StandIns& stand_ins) {
  if (const auto made = made_.find(stand_ins); made != made_.end()) return made->second;
  files_read_ = 0;
  additions_.clear();
  has_attributes_ = true;
  for (const auto& [file, is_tracked] : stand_ins) {
    if (!is_tracked) additions_[std::string(kExcludes)] += fmt::format("\n{}\n", pattern_for(file));
    // By its name alone, because a command may move or copy its folder.
    additions_[std::string(kAttributes)] +=
        fmt::format("\n{} filter={}\n", literal_pattern(file.filename().native()), kStandInMark);
  }
  const std::string xdg = value_of(environment_, "XDG_CONFIG_HOME");
  const fs::path folder = (xdg.empty() ? home_ / ".config" : fs::path(xdg)) / "git";
  std::vector<GitSetting> settings;
  for (const auto& [key, name] :
       {std::pair("excludesfile", "ignore"), {"attributesfile", "attributes"}}) {
    GitSetting usual{"core", key, folder / name};
    if (!path_exists(folder / name) && stand_ins.empty()) continue;
    adapt(usual, folder / name);
    settings.push_back(std::move(usual));
  }
  const auto named = environment_.find("GIT_CONFIG_GLOBAL");
  for (const fs::path& file : named != environment_.end()
                                  ? std::vector<fs::path>{named->second}
                                  : std::vector{folder / "config", home_ / ".gitconfig"})
    std::ranges::move(copy_settings(file), std::back_inserter(settings));
  std::ranges::move(identity_includes(), std::back_inserter(settings));
  std::ranges::move(own_settings(areas_), std::back_inserter(settings));
  return made_[stand_ins] = {store(git_config_text(settings)), has_attributes_};
}

/// A command could point a file in a writable folder at a secret, so git must open that itself.
std::vector<GitSetting> GitSettings::copy_settings(const fs::path& file) {
  if (file.is_relative() || ++files_read_ > kMaxFiles) return {};
  if (areas_.is_exposed(file)) {
    if (contains(ascii_lower(read_or_empty(file)), "attributesfile")) has_attributes_ = false;
    return {{"include", "path", file}};
  }
  std::vector<GitSetting> settings = parse_git_config(read_or_empty(file));
  std::erase_if(settings, is_left_out);
  for (GitSetting& setting : settings) adapt(setting, file);
  return settings;
}

/// Makes a setting from `file` mean the same in its copy, and with another home folder.
void GitSettings::adapt(GitSetting& setting, const fs::path& file) {
  std::string& condition = setting.subsection;
  if (setting.is_include() && condition.starts_with("gitdir")) {
    const std::size_t start = condition.find(':') + 1;
    if (condition.substr(start).starts_with("~/")) condition.replace(start, 1, real_path(home_));
    if (condition.substr(start).starts_with("./"))
      condition.replace(start, 1, real_path(file).parent_path());
  }
  if (!setting.value || setting.value->empty()) return;
  const std::string name = setting.name();
  const fs::path path = expanded(*setting.value);
  if (setting.is_include()) {
    setting.value = store(git_config_text(copy_settings(file.parent_path() / path)));
  } else if (name == kExcludes || name == kAttributes ||
             contains(" commit.template diff.orderfile blame.ignorerevsfile mailmap.file ",
                      " " + name + " ")) {
    setting.value = copy_with_additions(name, path);
  } else if (name == "core.hookspath" || name == "init.templatedir" || name == "http.sslcainfo") {
    setting.value = path;
    if (path.is_absolute() && !areas_.is_exposed(path) &&
        !is_beneath(real_path(home_), real_path(path)))
      named_folders_.insert(path);
  }
}

/// A file in a writable folder is never copied, for the same reason as in `copy_settings`.
fs::path GitSettings::copy_with_additions(const std::string& key, const fs::path& file) {
  const std::string& additions = additions_[key];
  if (file.is_absolute() && !areas_.is_exposed(file)) return store(read_or_empty(file) + additions);
  if (file.is_absolute() && !path_exists(file) && !additions.empty()) return store(additions);
  if (key == kAttributes) has_attributes_ = false;
  return file;
}

std::vector<GitSetting> GitSettings::repository_includes() const {
  if (!areas_.repository()) return {};
  std::vector<GitSetting> includes =
      parse_git_config(read_or_empty(areas_.repository()->git_folder / "config"));
  std::erase_if(includes,
                [](const GitSetting& setting) { return !setting.is_include() || !setting.value; });
  includes.resize(std::min(includes.size(), kMaxFiles));
  return includes;
}

std::map<std::string, std::string> GitSettings::included_from_home() const {
  std::map<std::string, std::string> files;
  for (const GitSetting& include : repository_includes()) {
    const std::string value = include.value.value_or("");
    const std::string identity = value.starts_with("~/") ? identity_in(expanded(value)) : "";
    if (!identity.empty()) files[value.substr(2)] = identity;
  }
  return files;
}

/// For the files that the repository includes by a path that commands can't read.
std::vector<GitSetting> GitSettings::identity_includes() const {
  const std::optional<Repository>& repository = areas_.repository();
  if (!repository) return {};
  std::vector<GitSetting> includes;
  for (GitSetting include : repository_includes()) {
    const std::string value = include.value.value_or("");
    const fs::path file = repository->git_folder / value;
    const std::string identity = value.starts_with("~/") ? "" : identity_in(file);
    if (identity.empty() || is_beneath(real_path(file), repository->top)) continue;
    include.value = store(identity);
    includes.push_back(std::move(include));
  }
  if (includes.empty()) return {};
  const std::string copy = store(git_config_text(includes));
  const std::string condition = "gitdir:" + literal_pattern(repository->git_folder.native());
  return {{"includeif", "path", copy, condition}, {"includeif", "path", copy, condition + "/"}};
}

fs::path GitSettings::expanded(const std::string& value) const {
  return value.starts_with("~/") ? home_ / value.substr(2) : fs::path(value);
}

/// The name comes from the content, so sessions can share the folder.
fs::path GitSettings::store(const std::string& text) const {
  fs::path path = folder_ / sha256(text).substr(0, 20);
  if (path_exists(path)) return path;
  make_private_folders(folder_);
  write_private_file(path, text);
  return path;
}

}  // namespace tenon
