#include "tenon/core/need.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// In the order of Need::Kind. A name that ends in a colon is followed by a target.
constexpr auto kNeedNames = std::to_array<std::string_view>(
    {"network", "git", "secrets", "network:", "port:", "publish:", "read:", ""});

bool has_only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

}  // namespace

Need Need::named(std::string_view name) {
  for (std::size_t kind = 0; kind < kNeedNames.size(); ++kind) {
    const std::string_view start = kNeedNames.at(kind);
    if (start.ends_with(':') ? name.starts_with(start) : name == start)
      return {static_cast<Kind>(kind), std::string(name.substr(start.size()))};
  }
  return {Kind::path, std::string(name)};
}

std::string Need::name() const {
  return std::string(kNeedNames.at(static_cast<std::size_t>(kind))) + target;
}

Need Need::wider() const {
  if (is_relayed()) return {Kind::network};
  return kind == Kind::read ? Need{Kind::path, target} : *this;
}

bool wants(const std::vector<Need>& needs, Need::Kind kind) {
  return std::ranges::count(needs, kind, &Need::kind) > 0;
}

std::vector<std::string> targets_of(const std::vector<Need>& needs, Need::Kind kind) {
  std::vector<std::string> targets;
  for (const Need& need : needs) {
    if (need.kind == kind) targets.push_back(need.target);
  }
  return targets;
}

std::optional<int> parse_port(std::string_view text) {
  int port = 0;
  const char* end = std::from_chars(text.begin(), text.end(), port).ptr;
  return end == text.end() && port >= 1 && port <= 65535 ? std::optional(port) : std::nullopt;
}

std::optional<Authority> Authority::parse(std::string_view text) {
  constexpr std::size_t kMaxHostBytes = 253;
  Authority parsed;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && (colon == text.find(':') || contains(text, "]:"))) {
    parsed.port = parse_port(text.substr(colon + 1)).value_or(0);
    if (parsed.port == 0) return std::nullopt;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (text.ends_with('.')) text.remove_suffix(1);
  parsed.host = ascii_lower(text);
  const std::string name = parsed.host.substr(text.starts_with("*.") ? 2 : 0);
  const bool is_valid =
      contains(name, ":")
          ? has_only(parsed.host, "0123456789abcdef:.") && std::ranges::count(name, ':') > 1
          : has_only(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_");
  return is_valid && name.size() <= kMaxHostBytes && !name.starts_with('.') &&
                 !name.ends_with('.') && !contains(name, "..")
             ? std::optional(parsed)
             : std::nullopt;
}

std::string Authority::text() const {
  if (port == 0) return host;
  return (contains(host, ":") ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

bool Authority::covers(const Authority& other) const {
  return (port == 0 || port == other.port) &&
         (host.starts_with("*.") ? other.host.ends_with(host.substr(1)) : host == other.host);
}

}  // namespace tenon
