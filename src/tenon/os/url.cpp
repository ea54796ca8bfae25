#include "tenon/os/url.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>
#include <vector>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string take_curl_string(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

bool Url::is_loopback() const {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

std::optional<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> handle(curl_url(), curl_url_cleanup);
  if (curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(handle.get(), which, &value, CURLU_DEFAULT_PORT);
    return ascii_lower(take_curl_string(value));
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT)};
  if (url.scheme != "http" && url.scheme != "https") return std::nullopt;
  return url;
}

std::optional<std::string> resolve_url(const std::string& base, std::string_view reference) {
  std::string encoded;
  for (const char c : trim(reference)) {
    const auto byte = static_cast<unsigned char>(c);
    encoded += byte > ' ' && byte < 0x7F ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  const std::unique_ptr<CURLU, void (*)(CURLU*)> handle(curl_url(), curl_url_cleanup);
  for (const std::string& text : {base, encoded}) {
    if (!text.empty() && curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
      return std::nullopt;
  }
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    curl_url_get(handle.get(), which, &value, flags);
    return take_curl_string(value);
  };
#if CURL_AT_LEAST_VERSION(7, 88, 0)
  const std::string url = part(CURLUPART_URL, CURLU_PUNYCODE);
#else
  const std::string url = part(CURLUPART_URL);
#endif
  const bool has_login = !part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty();
  if ((has_login && contains(encoded, "@")) || !parse_url(url)) return std::nullopt;
  return url;
}

std::string unescape_url(std::string_view text) {
  return take_curl_string(curl_easy_unescape(nullptr, std::string(text).c_str(), 0, nullptr));
}

std::string escape_path(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) {
    parts.push_back(take_curl_string(curl_easy_escape(nullptr, std::string(part).c_str(), 0)));
  }
  return join(parts, "/");
}

std::string without_final_slashes(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  return url;
}

std::string with_path(std::string url, std::string_view path) {
  return url.insert(std::min(url.find('?'), url.size()), path);
}

}  // namespace tenon
