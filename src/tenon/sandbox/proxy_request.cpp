#include "tenon/sandbox/proxy_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool has_control_character(std::string_view line) {
  return std::ranges::any_of(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
}

std::optional<ProxyRequest> parse_request_line(std::string_view line) {
  constexpr std::string_view kScheme = "http://";
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() != 3 || !words[2].starts_with("HTTP/1.")) return std::nullopt;
  ProxyRequest request{std::string(words[0]), {}};
  std::string_view authority = words[1];
  if (!request.is_tunnel()) {
    if (!ascii_lower(authority).starts_with(kScheme)) return std::nullopt;
    authority.remove_prefix(kScheme.size());
    const std::string_view rest =
        authority.substr(std::min(authority.find_first_of("/?"), authority.size()));
    request.path = fmt::format("{}{}", rest.starts_with('/') ? "" : "/", rest);
    authority.remove_suffix(rest.size());
  }
  const std::optional<Authority> target = Authority::parse(authority);
  if (!target || target->host.starts_with('*') || (request.is_tunnel() && target->port == 0))
    return std::nullopt;
  request.target = {target->host, target->port == 0 ? 80 : target->port};
  return request;
}

/// Returns false if the header is malformed.
bool add_header(ProxyRequest& request, std::string_view line) {
  const std::size_t colon = line.find(':');
  const std::string name = ascii_lower(line.substr(0, colon));
  if (colon == std::string_view::npos || name.find_first_of(" \t") != std::string::npos)
    return false;
  if (name == "host" || name == "connection" || name == "keep-alive" || name.starts_with("proxy-"))
    return true;
  request.headers.append(line).append("\r\n");
  if (name != "transfer-encoding" && name != "content-length") return true;
  if (request.body_bytes != 0) return false;  // Two lengths could hide a second request.
  if (name == "transfer-encoding") {
    request.body_bytes.reset();
    return true;
  }
  const std::string_view value = trim(line.substr(colon + 1));
  const auto [end, error] =
      std::from_chars(value.begin(), value.end(), request.body_bytes.emplace());
  return error == std::errc() && end == value.end();
}

}  // namespace

std::optional<ProxyRequest> ProxyRequest::parse(std::string_view head) {
  std::optional<ProxyRequest> request;
  for (std::string_view line : split(head, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (has_control_character(line) || (request && !add_header(*request, line)))
      return std::nullopt;
    if (!request) request = parse_request_line(line);
    if (!request) break;
  }
  return request;
}

std::string ProxyRequest::host_header() const {
  const std::string text = target.text();
  return target.port == 80 ? text.substr(0, text.rfind(':')) : text;
}

std::string ProxyRequest::for_proxy(std::string_view authorization) const {
  return head_with("http://" + host_header() + path, authorization);
}

std::string ProxyRequest::head_with(std::string_view url, std::string_view more_headers) const {
  return fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n{}{}\r\n", method, url,
                     host_header(), more_headers, headers);
}

}  // namespace tenon
