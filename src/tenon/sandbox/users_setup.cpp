#include "tenon/sandbox/users_setup.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/ip_address.hpp"
#include "tenon/os/url.hpp"
#include "tenon/sandbox/shareable_settings.hpp"

namespace tenon {
namespace {

bool is_comment(std::string_view line) {
  return trim(line).starts_with('#') || trim(line).starts_with(';');
}

/// The value of `key = value`, without quotes, if the key is one of `keys`.
std::string value_for(std::string_view line, std::string_view keys) {
  const std::size_t gap = line.find_first_of("=:");
  if (gap == std::string_view::npos ||
      !contains(keys, " " + std::string(trim(line.substr(0, gap))) + " "))
    return "";
  return replace_all(std::string(trim(line.substr(gap + 1))), "\"", "");
}

}  // namespace

std::optional<Authority> authority_of(const std::string& url) {
  const std::optional<Url> parsed = parse_url(url);
  if (!parsed) return std::nullopt;
  const bool is_usual =
      parsed->port == (parsed->scheme == "http" ? "80" : "443") && !parsed->is_loopback();
  return Authority::parse(is_usual ? parsed->host : parsed->host + ":" + parsed->port);
}

bool is_loopback(const Authority& authority) {
  const auto address = IpAddress::parse(authority.host);
  return address ? address->is_loopback() || authority.host == "0.0.0.0"
                 : authority.host == "localhost";
}

bool UsersSetup::is_usable(const fs::path& path) const {
  return path.is_absolute() && path_exists(path) && !is_beneath(home_, real_path(path)) &&
         !areas_.is_exposed(path);
}

fs::path UsersSetup::path_of(std::string_view name) const {
  fs::path path = home_ / name;
  for (const auto& [variable, moved] : relocations()) {
    const std::string value = value_of(environment_, variable);
    if (!value.starts_with('/') || !is_beneath(name, moved)) continue;
    path = value.substr(0, value.find(':')) + std::string(name.substr(moved.size()));
    break;
  }
  return is_usable(path) ? path : fs::path();
}

std::optional<std::string> UsersSetup::settings_at(std::string_view name) const {
  const fs::path path = path_of(name);
  if (path.empty()) return std::nullopt;
  return shareable_settings(name, decode_marked(read_or_empty(path)));
}

std::vector<UsersSetup::Download> UsersSetup::downloads_of(const Ecosystem& ecosystem) const {
  std::vector<Download> found;
  for (const std::string_view word : words_of(ecosystem.downloads)) {
    const fs::path name = word.substr(0, word.find('='));
    const int depth = std::stoi(std::string(word.substr(word.find('=') + 1)));
    if (!contains(word, "*")) {
      if (const fs::path source = path_of(name.native()); !source.empty())
        found.push_back({name, source, depth});
      continue;
    }
    std::error_code missing;
    for (const auto& entry :
         fs::directory_iterator(path_of(name.parent_path().native()), missing)) {
      if (matches_glob(name.filename(), entry.path().filename()) && is_usable(entry.path()))
        found.push_back({name.parent_path() / entry.path().filename(), entry.path(), depth});
    }
  }
  return found;
}

std::vector<Authority> UsersSetup::mirrors_of(const Ecosystem& ecosystem) const {
  std::string text;
  for (const std::string_view name : words_of(ecosystem.variables))
    text += value_of(environment_, name) + "\n";
  for (const std::string_view name : words_of(ecosystem.settings))
    text += settings_at(name).value_or("") + "\n";
  std::vector<Authority> mirrors;
  for (const std::string_view line : split_lines(text)) {
    if (is_comment(line)) continue;
    for (const std::string& url : urls_in(line)) {
      // XML names its schemas by URLs.
      const bool is_schema = contains(url, "maven.apache.org/") && !contains(url, "/maven2");
      const auto mirror = is_schema || contains(url, "w3.org/") ? std::nullopt : authority_of(url);
      if (mirror) mirrors.push_back(*mirror);
    }
  }
  return mirrors;
}

std::vector<fs::path> UsersSetup::named_paths() const {
  std::vector<fs::path> paths;
  for (const std::string_view name : certificate_variables())
    paths.emplace_back(value_of(environment_, name));
  for (const Ecosystem& ecosystem : ecosystems()) {
    for (const std::string_view name : words_of(ecosystem.settings)) {
      for (const std::string text = settings_at(name).value_or("");
           const std::string_view line : split_lines(text))
        paths.emplace_back(value_for(line, " cert cafile cainfo ssl_verify find-links "));
    }
  }
  std::erase_if(paths, [this](const fs::path& path) { return !is_usable(path); });
  return paths;
}

std::vector<Authority> UsersSetup::hosts_with(const Authority& host) const {
  std::vector<Authority> hosts = {host};
  for (const Ecosystem& ecosystem : ecosystems()) {
    std::vector<Authority> group = mirrors_of(ecosystem);
    std::erase_if(group, is_loopback);
    for (const std::string_view usual : words_of(ecosystem.hosts))
      group.push_back({std::string(usual)});
    if (std::ranges::count(group, host.host, &Authority::host) == 0) continue;
    for (const Authority& other : group) {
      if (std::ranges::count(hosts, other.host, &Authority::host) == 0) hosts.push_back(other);
    }
  }
  return hosts;
}

}  // namespace tenon
