#include "tenon/tools/support/need_argument.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/users_setup.hpp"

namespace tenon {
namespace {

/// A path is shown, matched and granted as where it really leads. It must be written that way, so
/// that no link can be changed between the question and the command.
std::string checked_path(std::string path, const Areas& areas) {
  if (path == "~" || path.starts_with("~/"))
    path.replace(0, 1, real_path(value_of(areas.workspace().paths.options().environment, "HOME")));
  if (!path.starts_with('/') || contains(path, std::string(1, '\0'))) {
    throw tool_error(
        "needs takes git, secrets, network, network:HOST, port:N, publish:N, read:/PATH or an "
        "absolute path, not \"{}\".",
        abbreviate(path, 80));
  }
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error)
    throw tool_error("needs names {}: {}. Name a folder that exists.", path, error.message());
  if (real / "" != fs::path(path) / "")
    throw tool_error("needs names {}, which leads to {}. Name that.", path, real.string());
  return real;
}

/// Also accepts a URL. A port of the loopback is a `port:` need, since programs use no proxy for
/// it.
Need checked_host(const std::string& text) {
  const auto host = contains(text, "://") ? authority_of(text) : Authority::parse(text);
  if (!host)
    throw tool_error("\"{}\" is not a host. Write it as in network:example.com.",
                     abbreviate(text, 80));
  if (host->port != 0 && (host->host == "localhost" || host->host == "127.0.0.1"))
    return {Need::Kind::port, std::to_string(host->port)};
  return {Need::Kind::host, host->text()};
}

Need checked_need(Need need, const Areas& areas) {
  if (need.kind == Need::Kind::host) return checked_host(need.target);
  if (need.is_path()) return {need.kind, checked_path(need.target, areas)};
  if (!need.is_relayed()) return need;
  const std::optional<int> port = parse_port(need.target);
  if (!port)
    throw tool_error("needs names \"{}\", but a port is a number from 1 to 65535.",
                     abbreviate(need.name(), 80));
  return {need.kind, std::to_string(*port)};
}

}  // namespace

std::vector<Need> parse_needs(const std::vector<std::string>& names, const Areas& areas) {
  if (names.size() > kMaxNeeds) throw tool_error("needs takes at most {} entries.", kMaxNeeds);
  std::vector<Need> needs;
  for (const std::string& name : names) {
    Need need = checked_need(Need::named(name), areas);
    if (std::ranges::count(needs, need) == 0) needs.push_back(std::move(need));
  }
  return needs;
}

}  // namespace tenon
