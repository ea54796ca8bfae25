#include "tenon/tools/web/download.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/http.hpp"
#include "tenon/os/upstream_proxy.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

Authority target_of_url(const std::string& url) {
  const std::optional<Url> parsed = parse_url(url);
  const auto target = parsed ? Authority::parse(parsed->host + ":" + parsed->port) : std::nullopt;
  if (!target || contains(target->host, "*"))
    throw tool_error("{} has no valid host and port.", abbreviate(url, 200));
  return *target;
}

HttpRoute checked_route(ToolEnvironment& env, const std::string& url, const Context& context) {
  const Authority target = target_of_url(url);
  HostRules rules = env.sandbox.rules_for(target);
  rules.require_granted(target);
  std::optional<std::vector<IpAddress>> resolved;
  const auto resolve_once = [&](const std::string& host) {
    if (!resolved) resolved = resolve_host(host, context.stop);
    return *resolved;
  };
  HttpRoute route;
  try {
    route.addresses = rules.addresses_of(target, resolve_once);
  } catch (const HostRefused& refused) {
    if (!refused.need) throw;
    try {
      context.authorise({Effect::Kind::need, refused.need->name(), true},
                        fmt::format("{}\n({})\n", url, refused.what()));
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("{}. {}", refused.what(), refusal.what()));
    }
    rules.granted.push_back({refused.need->target});
    route.addresses = rules.addresses_of(target, resolve_once);
  }
  if (const auto proxy =
          UpstreamProxy::choose(rules.environment, target, url.starts_with("https:")))
    route.proxy = proxy->url();
  return route;
}

HttpResponse request_page(ToolEnvironment& env, const std::string& url, const Context& context) {
  HttpRequest request{url, {"Accept: text/markdown, text/html;q=0.9, */*;q=0.8"}};
  std::string body;
  try {
    request.route = checked_route(env, url, context);
    request.deadline = Clock::now() + Download::kMaxTime;
    request.accepts_compression = true;
    HttpResponse response =
        HttpClient(env.sandbox.environment())
            .send(request, context.stop, [&](long, std::string_view bytes) {
              if (body.append(bytes).size() > Download::kMaxBytes)
                throw tool_error("The page is larger than {}.", human_size(Download::kMaxBytes));
            });
    if (response.ok()) response.body = std::move(body);
    return response;
  } catch (const HostRefused& refused) {
    throw Refusal(fmt::format("{}.", refused.what()));
  } catch (const Error& error) {
    const bool may_be_job = is_loopback(target_of_url(url)) && env.sandbox.jobs().any_runs();
    throw tool_error(
        "{}{}", error.what(),
        may_be_job ? " This tool reaches a job's port only if the job has publish:N." : "");
  }
}

}  // namespace

std::string checked_url(std::string_view given) {
  constexpr std::size_t kMaxUrlBytes = 8000;
  if (given.size() > kMaxUrlBytes)
    throw tool_error("A URL can have at most {} bytes.", kMaxUrlBytes);
  std::string text(trim(given.substr(0, given.find('#'))));
  if (!contains(text.substr(0, text.find('?')), "://"))
    text.insert(0,
                text.starts_with("localhost") || text.starts_with("127.") ? "http://" : "https://");
  std::optional<std::string> url =
      text.ends_with("://") || contains(text, ":///") ? std::nullopt : resolve_url("", text);
  if (!url)
    throw tool_error("\"{}\" is not an http or https URL without a login.", abbreviate(given, 200));
  return *url;
}

Effect fetch_effect(const std::string& url) {
  const Authority target = target_of_url(url);
  const bool is_own_port =
      target.host == "localhost" || target.host == "127.0.0.1" || target.host == "::1";
  const bool is_usual_port = target.port == (url.starts_with("https:") ? 443 : 80);
  const Need need =
      is_own_port
          ? Need{Need::Kind::port, std::to_string(target.port)}
          : Need{Need::Kind::host, Authority{target.host, is_usual_port ? 0 : target.port}.text()};
  return {Effect::Kind::need, need.name(), true};
}

Download download(ToolEnvironment& env, std::string url, const Context& context) {
  std::vector<Effect> allowed = {fetch_effect(url)};
  for (int redirects = 0; redirects <= Download::kMaxRedirects; ++redirects) {
    HttpResponse response = request_page(env, url, context);
    const std::string location = response.header("location");
    if (response.status / 100 != 3 || location.empty())
      return {url, response.header("content-type"), std::move(response.body), response.status};
    const std::optional<std::string> next = resolve_url(url, location);
    if (!next)
      throw tool_error(
          "The page redirects to {}, which is not an http or https URL without a login.",
          abbreviate(location, 200));
    url = checked_url(*next);
    const Effect effect = fetch_effect(url);
    if (std::ranges::count(allowed, effect) > 0) continue;
    try {
      context.authorise(effect, url + "\n(after a redirect)\n");
    } catch (const Refusal& refusal) {
      throw Refusal(
          fmt::format("The page redirects to {}. {}", abbreviate(url, 500), refusal.what()));
    }
    allowed.push_back(effect);
  }
  throw tool_error("The page redirects more than {} times.", Download::kMaxRedirects);
}

}  // namespace tenon
