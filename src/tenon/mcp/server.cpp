#include "tenon/mcp/server.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "tenon/mcp/protocol.hpp"
#include "tenon/os/base64.hpp"

namespace tenon::mcp {
namespace {

/// Older revisions ignore the fields that they don't know.
Json completed(Json result, bool may_be_cached = false) {
  result["resultType"] = "complete";
  if (may_be_cached) result.update({{"cacheScope", "private"}, {"ttlMs", 0}});
  return result;
}

Json known_revisions() {
  Json revisions = kSessionRevisions;
  revisions.insert(revisions.begin(), kStatelessRevision);
  return revisions;
}

class Server {
 public:
  Server(std::span<const ToolSpec> tools, const CallHandler& handle,
         json_rpc::Connection& connection)
      : tools_(tools), handle_(handle), connection_(connection) {}

  void receive(const Json& message) {
    const std::string method = string_member(message, "method");
    const Json& id = member(message, "id");
    const Json& parameters = member(message, "params");
    if (method == "notifications/cancelled") return cancel(member(parameters, "requestId"));
    if (id.is_null()) return;
    const std::string revision = string_member(member(parameters, "_meta"), kRevisionKey);
    if (!revision.empty() && revision != kStatelessRevision && !is_session_revision(revision)) {
      return connection_.send(
          json_rpc::failure(id, kUnsupportedRevision, "Unsupported protocol version",
                            {{"supported", known_revisions()}, {"requested", revision}}));
    }
    if (method == "tools/call") return enqueue(id, parameters);
    const Json result = answer(method, parameters);
    connection_.send(result.is_null() ? json_rpc::method_not_found(id)
                                      : json_rpc::success(id, result));
  }

  void await_calls(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return calls_.empty(); });
  }

 private:
  static constexpr std::size_t kMaxWaiting = 1000;

  struct Pending {
    Json id;
    ToolCall call;
    std::stop_source cancel = {};
  };

  Json answer(const std::string& method, const Json& parameters) const {
    const Json capabilities = {{"tools", Json::object()}};
    if (method == "ping") return Json::object();
    if (method == "tools/list") return completed({{"tools", listing()}}, true);
    if (method == "server/discover") {
      return completed({{"supportedVersions", known_revisions()},
                        {"capabilities", capabilities},
                        {"_meta", {{"io.modelcontextprotocol/serverInfo", own_identity()}}}},
                       true);
    }
    if (method != "initialize") return nullptr;
    const std::string wanted = string_member(parameters, "protocolVersion");
    return {{"protocolVersion",
             is_session_revision(wanted) ? std::string_view(wanted) : kSessionRevisions.front()},
            {"capabilities", capabilities},
            {"serverInfo", own_identity()}};
  }

  Json listing() const {
    Json tools = Json::array();
    for (const ToolSpec& tool : tools_) {
      tools.push_back({{"name", tool.name},
                       {"description", tool.description},
                       {"inputSchema", tool.parameters},
                       {"annotations", {{"readOnlyHint", tool.only_reads}}}});
    }
    return tools;
  }

  void enqueue(const Json& id, const Json& parameters) {
    const std::string name = string_member(parameters, "name");
    if (name.empty())
      return connection_.send(
          json_rpc::failure(id, json_rpc::kInvalidParameters, "The call has no tool name."));
    const Json& arguments = member(parameters, "arguments");
    const std::lock_guard lock(mutex_);
    if (calls_.size() == kMaxWaiting)
      return connection_.send(
          json_rpc::failure(id, json_rpc::kInvalidRequest, "Too many calls are waiting."));
    calls_.push_back({id, {to_text(id), name, arguments.is_null() ? "{}" : to_text(arguments)}});
    changed_.notify_all();
  }

  void cancel(const Json& id) {
    const std::lock_guard lock(mutex_);
    for (Pending& pending : calls_) {
      if (pending.id == id) pending.cancel.request_stop();
    }
  }

  /// A call stays in the queue while it runs, so that it can be cancelled.
  void work(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, closing, [&] { return !calls_.empty(); })) {
      Pending pending = calls_.front();
      lock.unlock();
      const std::stop_callback on_closing(closing, [&] { pending.cancel.request_stop(); });
      const ToolResult result = handle_(pending.call, pending.cancel.get_token());
      Json content = Json::array({{{"type", "text"}, {"text", result.content}}});
      for (const Image& image : result.images)
        content.push_back(
            {{"type", "image"}, {"data", to_base64(*image.bytes)}, {"mimeType", image.media_type}});
      if (!pending.cancel.stop_requested()) {
        connection_.send(json_rpc::success(
            pending.id,
            completed({{"content", content}, {"isError", result.outcome != Outcome::executed}})));
      }
      lock.lock();
      calls_.pop_front();
      changed_.notify_all();
    }
  }

  std::span<const ToolSpec> tools_;
  const CallHandler& handle_;
  json_rpc::Connection& connection_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Pending> calls_;
  std::jthread worker_{[this](const std::stop_token& closing) { work(closing); }};
};

}  // namespace

void serve_tools(std::span<const ToolSpec> tools, const CallHandler& handle, int input, int output,
                 const std::stop_token& stop) {
  json_rpc::Connection connection(input, output);
  Server server(tools, handle, connection);
  connection.serve([&](const Json& message) { server.receive(message); }, stop);
  server.await_calls(stop);
}

}  // namespace tenon::mcp
