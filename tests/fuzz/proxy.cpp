// The head of a request that a command sends to tenon's proxy.
#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/proxy_request.hpp"

namespace tenon::fuzz {

void proxy(std::string_view input) {
  const std::optional<ProxyRequest> request =
      ProxyRequest::parse(input.substr(0, input.find("\r\n\r\n")));
  if (!request) return;
  const Authority& target = request->target;
  require(target.port > 0 && !contains(target.host, "*"), "a target is one host and one port");
  const std::optional<Authority> again = Authority::parse(target.text());
  require(again && again->covers(target), "a target reads back as itself");
  if (request->is_tunnel()) return;
  for (const std::string& head : {request->for_server(), request->for_proxy("")}) {
    require(head.find("\r\n\r\n") == head.size() - 4, "what is passed on is one head");
    require(!contains(replace_all(head, "\r\n", ""), "\n"), "no line hides inside another");
    const std::string lower = ascii_lower(head);
    require(lower.find("\r\nhost:") == lower.rfind("\r\nhost:"), "it names one host");
  }
}

}  // namespace tenon::fuzz
