#include "tenon/os/upstream_proxy.hpp"

#include <curl/curl.h>
#include <fcntl.h>

#include <algorithm>
#include <memory>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"
#include "tenon/os/tcp.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

std::string proxy_variable(const Environment& environment, std::string_view upper_name) {
  const std::string value = value_of(environment, ascii_lower(upper_name));
  return std::string(trim(value.empty() ? value_of(environment, upper_name) : value));
}

bool is_exempt(const Authority& target, const std::string& no_proxy) {
  const std::optional<IpAddress> address = IpAddress::parse(target.host);
  if (target.host == "localhost" || (address && address->is_loopback())) return true;
  const std::string list = replace_all(no_proxy, " ", ",");
  return std::ranges::any_of(split(list, ','), [&](std::string_view entry) {
    if (entry == "*" || (address && address->is_within(entry))) return true;
    const auto named =
        Authority::parse(entry.substr(std::min(entry.find_first_not_of("*."), entry.size())));
    return named &&
           (named->covers(target) || Authority{"*." + named->host, named->port}.covers(target));
  });
}

std::string decoded_url_part(const std::string& url, CURLUPart which) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> handle(curl_url(), curl_url_cleanup);
  char* part = nullptr;
  curl_url_set(handle.get(), CURLUPART_URL, url.c_str(), 0);
  curl_url_get(handle.get(), which, &part, CURLU_URLDECODE);
  const std::unique_ptr<char, void (*)(void*)> owner(part, curl_free);
  return part == nullptr ? "" : part;
}

/// Runs a transfer that only connects, and returns its socket.
Fd connect_with(CURL* easy, const std::stop_token& stop) {
  const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi(curl_multi_init(), curl_multi_cleanup);
  const std::stop_callback on_stop(stop, [&] { curl_multi_wakeup(multi.get()); });
  curl_multi_add_handle(multi.get(), easy);
  int running = 1;
  while (curl_multi_perform(multi.get(), &running) == CURLM_OK && running > 0 &&
         !stop.stop_requested())
    curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
  const CURLMsg* message = curl_multi_info_read(multi.get(), &running);
  const CURLcode result = message == nullptr ? CURLE_COULDNT_CONNECT : message->data.result;
  curl_socket_t socket = CURL_SOCKET_BAD;
  long status = 0;
  curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &socket);
  curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &status);
  Fd copy(result == CURLE_OK ? ::fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1);
  curl_multi_remove_handle(multi.get(), easy);
  throw_if_stopped(stop);
  if (copy) return copy;
  throw std::runtime_error("the user's proxy failed: " + (status != 0
                                                              ? "status " + std::to_string(status)
                                                              : curl_easy_strerror(result)));
}

}  // namespace

std::optional<UpstreamProxy> UpstreamProxy::choose(const Environment& environment,
                                                   const Authority& target, bool is_tunnel) {
  std::string url = proxy_variable(environment, is_tunnel ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (url.empty()) url = proxy_variable(environment, "ALL_PROXY");
  if (url.empty() || is_exempt(target, proxy_variable(environment, "NO_PROXY")))
    return std::nullopt;
  if (url.starts_with("https://"))
    throw std::runtime_error(
        "the user's proxy has an https:// URL, which only the need `network` can use");
  return UpstreamProxy(contains(url, "://") ? url : "http://" + url);
}

Fd UpstreamProxy::open_tunnel(const Authority& target, const std::stop_token& stop) const {
  const std::unique_ptr<CURL, void (*)(CURL*)> easy(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(easy.get(), CURLOPT_URL, ("http://" + target.text()).c_str());
  curl_easy_setopt(easy.get(), CURLOPT_PROXY, url_.c_str());
  curl_easy_setopt(easy.get(), CURLOPT_NOPROXY, "");
  curl_easy_setopt(easy.get(), CURLOPT_HTTPPROXYTUNNEL, 1L);
  curl_easy_setopt(easy.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(easy.get(), CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(easy.get(), CURLOPT_NOSIGNAL, 1L);
  return connect_with(easy.get(), stop);
}

Fd UpstreamProxy::connect(const std::stop_token& stop) const {
  const std::optional<Url> url = parse_url(url_);
  const auto proxy = url ? Authority::parse(url->host + ":" + url->port) : std::nullopt;
  if (!proxy) throw std::runtime_error("the user's proxy variable is not a valid URL");
  try {
    return connect_to(resolve_host(proxy->host, stop), proxy->port, stop);
  } catch (const std::system_error& error) {
    throw std::runtime_error("the user's proxy failed: " + error.code().message());
  }
}

std::string UpstreamProxy::authorization() const {
  const std::string login =
      decoded_url_part(url_, CURLUPART_USER) + ":" + decoded_url_part(url_, CURLUPART_PASSWORD);
  if (login == ":") return "";
  return "Proxy-Authorization: Basic " + to_base64(login) + "\r\n";
}

}  // namespace tenon
