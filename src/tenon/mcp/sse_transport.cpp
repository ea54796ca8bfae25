// The transport of revision 2024-11-05. One GET stays open and carries all that the server sends.
// Its first event names the URL to which the client posts its own messages.
#include <condition_variable>
#include <mutex>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/http_support.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/mcp/transport.hpp"
#include "tenon/os/sse.hpp"

namespace tenon::mcp {
namespace {

class SseTransport final : public Transport {
 public:
  SseTransport(ServerConfig config, const Environment& environment)
      : config_(std::move(config)),
        client_(environment),
        stream_client_(environment),
        reply_client_(environment) {}

  std::optional<Json> exchange(const Json& request, const std::vector<std::string>& /*headers*/,
                               Deadline deadline, const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    const auto wait_for = [&](const auto& has_arrived) {
      changed_.wait_until(lock, stop, deadline, [&] { return has_arrived() || ending_; });
      throw_if_stopped(stop);
    };
    wait_for([&] { return !post_url_.empty(); });
    if (ending_) throw Disconnected(*ending_, true);
    if (post_url_.empty()) return std::nullopt;
    awaited_id_ = member(request, "id");
    response_.reset();
    lock.unlock();
    if (!post(client_, request, deadline, stop)) return std::nullopt;
    lock.lock();
    wait_for([&] { return response_.has_value(); });
    if (!response_ && ending_) throw Disconnected(ending_.value_or(""));
    return std::exchange(response_, std::nullopt);
  }

  void notify(const Json& message) override { post_briefly(client_, message, {}); }

 private:
  /// False at the deadline.
  bool post(HttpClient& client, const Json& message, Deadline deadline,
            const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    HttpRequest request{post_url_, config_.headers, to_text(message)};
    lock.unlock();
    try {
      const StopTimer timer(deadline, stop);
      const HttpResponse response = send_within_origin(client, request, timer.token());
      require_authorised(response.status);
      if (response.status == 404) throw Disconnected("Its session has expired.", true);
      if (!response.ok())
        throw tool_error("It answered HTTP {}. {}", response.status,
                         abbreviate(make_valid_utf8(response.body), 200));
      return true;
    } catch (const Interrupted&) {
      throw_if_stopped(stop);
      return false;
    } catch (const Error& error) {
      throw Disconnected(error.what());
    }
  }

  void post_briefly(HttpClient& client, const Json& message, const std::stop_token& stop) {
    try {
      post(client, message, Clock::now() + std::chrono::seconds(2), stop);
    } catch (const std::exception&) {  // If the server has failed, the next request reports it.
    }
  }

  void receive(const std::string& url, std::string_view data, const std::stop_token& stop) {
    Json message = json_or_null(make_valid_utf8(data));
    if (json_rpc::is_request(message))
      return post_briefly(reply_client_, response_to_server(message), stop);
    const std::lock_guard lock(mutex_);
    if (post_url_.empty() && !message.is_object())
      post_url_ = url_in_same_origin(url, std::string(data));
    if (message.is_object() && !awaited_id_.is_null() && member(message, "id") == awaited_id_)
      response_ = std::move(message);
    changed_.notify_all();
  }

  void read_stream(const std::stop_token& stop) {
    std::string ending = "It closed its stream of events.";
    HttpRequest request{
        .url = config_.url, .headers = config_.headers, .max_silence = std::chrono::hours(48)};
    request.headers.emplace_back("Accept: text/event-stream");
    try {
      SseParser events([&](std::string_view data) { receive(request.url, data, stop); });
      const HttpResponse response = send_within_origin(
          stream_client_, request, stop, [&](long, std::string_view bytes) { events.feed(bytes); });
      require_authorised(response.status);
      if (!response.ok())
        ending = fmt::format("It answered HTTP {}, and sent no stream of events.", response.status);
    } catch (const std::exception& error) {
      ending = error.what();
    }
    const std::lock_guard lock(mutex_);
    ending_ = std::move(ending);
    changed_.notify_all();
  }

  const ServerConfig config_;
  HttpClient client_;
  // Only the reading thread uses these two.
  HttpClient stream_client_;
  HttpClient reply_client_;
  std::mutex mutex_;  ///< For the members below.
  std::condition_variable_any changed_;
  std::string post_url_;
  Json awaited_id_;
  std::optional<Json> response_;
  std::optional<std::string> ending_;
  std::jthread reader_{[this](const std::stop_token& stop) { read_stream(stop); }};
};

}  // namespace

std::unique_ptr<Transport> sse_transport(const ServerConfig& config, const LaunchContext& context) {
  return std::make_unique<SseTransport>(config, context.environment);
}

}  // namespace tenon::mcp
