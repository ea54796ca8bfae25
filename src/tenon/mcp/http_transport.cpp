#include <fmt/format.h>

#include <thread>

#include "tenon/core/text.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/mcp/transport.hpp"
#include "tenon/os/http.hpp"
#include "tenon/os/sse.hpp"

namespace tenon::mcp {
namespace {

/// A token that is stopped at a deadline, on request, or when another is.
class Alarm {
 public:
  Alarm(Deadline deadline, const std::stop_token& outer)
      : link_(outer, [this] { ring(); }), timer_([this, deadline](const std::stop_token& closing) {
          try {
            wait_readable({}, deadline, closing);
            ring();
          } catch (const std::exception&) {  // It is no longer needed.
          }
        }) {}

  void ring() { source_.request_stop(); }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> link_;
  std::jthread timer_;
};

class HttpTransport final : public Transport {
 public:
  HttpTransport(ServerConfig config, const Environment& environment)
      : config_(std::move(config)), client_(environment), side_client_(environment) {}

  ~HttpTransport() override {
    if (!session_.empty())
      send_aside({.url = config_.url, .headers = own_headers(), .deletes = true});
  }

  std::optional<Json> exchange(const Json& request, const std::vector<std::string>& headers,
                               Deadline deadline, const std::stop_token& stop) override {
    HttpRequest http = post_of(request);
    http.headers.insert(http.headers.end(), headers.begin(), headers.end());
    Alarm alarm(deadline, stop);
    std::optional<Json> response;
    try {
      receive(std::move(http), member(request, "id"), response, alarm);
    } catch (const Interrupted&) {  // Closing the stream is how a stateless server learns of this.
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
    if (!revision_.empty()) send_aside(post_of(message));
  }

 private:
  std::vector<std::string> own_headers() const {
    std::vector<std::string> headers = config_.headers;
    headers.emplace_back("Accept: application/json, text/event-stream");
    if (!session_.empty()) headers.push_back("Mcp-Session-Id: " + session_);
    if (!revision_.empty()) headers.push_back("MCP-Protocol-Version: " + revision_);
    return headers;
  }

  HttpRequest post_of(const Json& message) const {
    return {.url = config_.url,
            .headers = own_headers(),
            .json = to_text(message),
            .max_silence = std::chrono::hours(48)};
  }

  /// On a connection of its own, since a response may be streaming on the other.
  void send_aside(const HttpRequest& request) {
    try {
      const Alarm alarm(Clock::now() + std::chrono::seconds(2), {});
      side_client_.send(request, alarm.token());
    } catch (const std::exception&) {  // If the server is amiss, the next request says so.
    }
  }

  void receive(HttpRequest http, const Json& id, std::optional<Json>& response, Alarm& alarm) {
    bool is_stream = false;
    const bool had_session = !session_.empty();
    http.on_header = [&](const std::string& name, const std::string& value) {
      if (name == "content-type") is_stream = contains(value, "event-stream");
      if (name == "mcp-session-id" && contains(*http.json, "\"initialize\"")) session_ = value;
    };
    SseParser events([&](std::string_view data) {
      Json message = try_parse_json(make_valid_utf8(data)).value_or(Json());
      if (json_rpc::is_request(message)) return notify(response_to_server(message));
      if (member(message, "id") != id) return;
      response = std::move(message);
      alarm.ring();  // Some servers leave the stream open.
    });
    std::string body;
    std::size_t received = 0;
    const HttpResponse ended = client_.send(http, alarm.token(), [&](long, std::string_view bytes) {
      received += bytes.size();
      if (received > json_rpc::kMaxMessageBytes)
        throw ToolError(fmt::format("It sent over {}.", human_size(json_rpc::kMaxMessageBytes)));
      is_stream ? events.feed(bytes) : void(body += bytes);
    });
    events.finish();
    if (ended.status == 404 && had_session)
      throw Disconnected("It has forgotten the session.", true);
    if (!response) response = whole_response(ended.status, body + ended.body);
  }

  static Json whole_response(long status, const std::string& body) {
    const std::string text = make_valid_utf8(body);
    if (status == 401 || status == 403) {
      throw ToolError(
          fmt::format("It answered {}. Give its key in `headers`; tenon has no OAuth.", status));
    }
    Json message = try_parse_json(text).value_or(Json());
    if (message.contains("result") || member(message, "error").is_object()) return message;
    return json_rpc::failure(
        nullptr, json_rpc::kInvalidRequest,
        fmt::format("HTTP {} with no MCP response. {}", status, abbreviate(trim(text), 200)));
  }

  ServerConfig config_;
  HttpClient client_;
  HttpClient side_client_;
  std::string session_;
  std::string revision_;  ///< Empty unless there was an `initialize`.
};

}  // namespace

std::unique_ptr<Transport> http_transport(const ServerConfig& config,
                                          const Surroundings& surroundings) {
  return std::make_unique<HttpTransport>(config, surroundings.environment);
}

}  // namespace tenon::mcp
