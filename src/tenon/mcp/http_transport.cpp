#include <fmt/format.h>

#include <thread>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/http_support.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/mcp/transport.hpp"
#include "tenon/os/http.hpp"
#include "tenon/os/sse.hpp"

namespace tenon::mcp {
namespace {

class HttpTransport final : public Transport {
 public:
  HttpTransport(ServerConfig config, const Environment& environment)
      : config_(std::move(config)), client_(environment), side_client_(environment) {}

  ~HttpTransport() override {
    if (!session_.empty())
      send_separately({.url = config_.url, .headers = common_headers(), .deletes = true});
  }

  std::optional<Json> exchange(const Json& request, const std::vector<std::string>& headers,
                               Deadline deadline, const std::stop_token& stop) override {
    HttpRequest http = post_of(request);
    http.headers.insert(http.headers.end(), headers.begin(), headers.end());
    StopTimer timer(deadline, stop);
    std::optional<Json> response;
    try {
      receive(std::move(http), member(request, "id"), response, timer);
    } catch (const Interrupted&) {  // A stateless server sees the closed stream as a cancellation.
      if (!response) throw_if_stopped(stop);
    } catch (const Error& error) {
      if (!response) throw ToolError(error.what());
    }
    if (response && string_member(request, "method") == "initialize") {
      revision_ = string_member(member(*response, "result"), "protocolVersion");
    }
    return response;
  }

  void notify(const Json& message) override {
    if (!revision_.empty()) send_separately(post_of(message));
  }

  bool may_be_older() const override {
    return last_status_ == 400 || last_status_ == 404 || last_status_ == 405;
  }

 private:
  std::vector<std::string> common_headers() const {
    std::vector<std::string> headers = config_.headers;
    headers.emplace_back("Accept: application/json, text/event-stream");
    if (!session_.empty()) headers.push_back("Mcp-Session-Id: " + session_);
    if (!revision_.empty()) headers.push_back("MCP-Protocol-Version: " + revision_);
    return headers;
  }

  HttpRequest post_of(const Json& message) const {
    return {.url = config_.url,
            .headers = common_headers(),
            .json = to_text(message),
            .max_silence = std::chrono::hours(48)};
  }

  /// Uses a second connection, because a response may be streaming on the first.
  void send_separately(const HttpRequest& request) {
    try {
      const StopTimer timer(Clock::now() + std::chrono::seconds(2), {});
      side_client_.send(request, timer.token());
    } catch (const std::exception&) {  // If the server has failed, the next request reports it.
    }
  }

  void receive(HttpRequest http, const Json& id, std::optional<Json>& response, StopTimer& timer) {
    bool is_stream = false;
    const bool had_session = !session_.empty();
    http.on_header = [&](const std::string& name, const std::string& value) {
      if (name == "content-type") is_stream = contains(value, "event-stream");
      if (name == "mcp-session-id" && contains(*http.json, "\"initialize\"")) session_ = value;
    };
    SseParser events([&](std::string_view data) {
      Json message = json_or_null(make_valid_utf8(data));
      if (json_rpc::is_request(message)) return notify(response_to_server(message));
      if (member(message, "id") != id) return;
      response = std::move(message);
      timer.fire();  // Some servers leave the stream open.
    });
    std::string body;
    std::size_t received = 0;
    const HttpResponse ended =
        send_within_origin(client_, http, timer.token(), [&](long, std::string_view bytes) {
          config_.url = http.url;
          received += bytes.size();
          if (received > json_rpc::kMaxMessageBytes)
            throw tool_error("It sent more than {}.", human_size(json_rpc::kMaxMessageBytes));
          is_stream ? events.feed(bytes) : void(body += bytes);
        });
    events.finish();
    last_status_ = ended.status;
    if (ended.status == 404 && had_session) throw Disconnected("Its session has expired.", true);
    if (!response) response = whole_response(ended.status, body + ended.body);
  }

  static Json whole_response(long status, const std::string& body) {
    const std::string text = make_valid_utf8(body);
    require_authorised(status);
    Json message = json_or_null(text);
    if (message.contains("result") || member(message, "error").is_object()) return message;
    return json_rpc::failure(
        nullptr, json_rpc::kInvalidRequest,
        fmt::format("HTTP {} with no MCP response. {}", status, abbreviate(trim(text), 200)));
  }

  ServerConfig config_;
  HttpClient client_;
  HttpClient side_client_;
  long last_status_ = 0;
  std::string session_;
  std::string revision_;  ///< Empty unless there was an `initialize`.
};

}  // namespace

std::unique_ptr<Transport> http_transport(const ServerConfig& config,
                                          const LaunchContext& context) {
  return std::make_unique<HttpTransport>(config, context.environment);
}

}  // namespace tenon::mcp
