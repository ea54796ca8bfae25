#include "tenon/mcp/http_support.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"

namespace tenon::mcp {

std::string url_in_same_origin(const std::string& url, const std::string& reference) {
  const std::optional<std::string> next = resolve_url(url, reference);
  if (next && parse_url(*next) == parse_url(url)) return *next;
  throw tool_error("It points to {}, on another host or port. If you trust that, put it in `url`.",
                   abbreviate(reference.substr(0, reference.find('?')), 200));
}

HttpResponse send_within_origin(HttpClient& client, HttpRequest& request,
                                const std::stop_token& stop, const HttpClient::BodySink& sink) {
  constexpr int kMaxRedirects = 5;
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    HttpResponse response = client.send(request, stop, sink);
    if (response.status / 100 != 3 || response.header("location").empty()) return response;
    request.url = url_in_same_origin(request.url, response.header("location"));
  }
  throw tool_error("It redirects more than {} times.", kMaxRedirects);
}

void require_authorised(long status) {
  if (status == 401 || status == 403)
    throw tool_error("It answered {}. Put its key in `headers`; tenon does not support OAuth.",
                     status);
}

}  // namespace tenon::mcp
