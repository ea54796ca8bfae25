#include "tenon/mcp/client.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/os/base64.hpp"

namespace tenon::mcp {
namespace {

/// Returns the text unchanged if it is valid in a header, or else in the protocol's Base64 form.
std::string header_value(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  if (is_plain && !text.empty() && trim(text) == text && !text.starts_with("=?base64?"))
    return text;
  return fmt::format("=?base64?{}?=", to_base64(text));
}

/// A server may ask for arguments to be repeated in headers, for its gateways.
void add_argument_headers(const Json& schema, const Json& value,
                          std::vector<std::string>& headers) {
  const std::string name = string_member(schema, "x-mcp-header");
  if (is_valid_tool_name(name) && value.is_primitive() && !value.is_null()) {
    headers.push_back(
        fmt::format("Mcp-Param-{}: {}", name,
                    header_value(value.is_string() ? value.get<std::string>() : to_text(value))));
  }
  for (const auto& [key, property] : member(schema, "properties").items()) {
    add_argument_headers(property, member(value, key), headers);
  }
}

bool lists_stateless(const Json& revisions) {
  return std::find(revisions.begin(), revisions.end(), kStatelessRevision) != revisions.end();
}

Json result_in(const std::optional<Json>& response, std::chrono::seconds limit) {
  if (!response) throw tool_error("It did not answer in {} s.", limit.count());
  const Json& error = member(*response, "error");
  if (error.is_null()) return member(*response, "result");
  throw ToolError("It answered with an error: " +
                  abbreviate(string_member(error, "message"), 2000));
}

}  // namespace

std::vector<Json> Client::list_tools(const std::stop_token& stop) {
  const Deadline deadline = Clock::now() + config_.startup_timeout;
  connect(deadline, stop);
  std::vector<Json> tools;
  Json parameters = Json::object();
  for (std::size_t pages = 0; pages <= kMaxTools && tools.size() <= kMaxTools; ++pages) {
    const Json page =
        result_in(exchange("tools/list", parameters, deadline, stop), config_.startup_timeout);
    for (const Json& tool : array_member(page, "tools")) tools.push_back(tool);
    if (string_member(page, "nextCursor").empty() && tools.size() <= kMaxTools) return tools;
    parameters["cursor"] = member(page, "nextCursor");
  }
  throw tool_error("Its tool list has more than {} tools or pages.", kMaxTools);
}

Json Client::call_tool(const Json& tool, const Json& arguments, const std::stop_token& stop) {
  try {
    return try_call(tool, arguments, stop);
  } catch (const Disconnected& error) {
    if (!error.can_resend()) throw;
  }
  return try_call(tool, arguments, stop);
}

Json Client::try_call(const Json& tool, const Json& arguments, const std::stop_token& stop) {
  if (!transport_) connect(Clock::now() + config_.startup_timeout, stop);
  if (!config_.trusted_code.empty()) trusted_launch(config_, context_);  // It may load more now.
  const std::string name = string_member(tool, "name");
  std::vector<std::string> headers = {"Mcp-Name: " + header_value(name)};
  add_argument_headers(member(tool, "inputSchema"), arguments, headers);
  try {
    const std::optional<Json> response =
        exchange("tools/call", {{"name", name}, {"arguments", arguments}},
                 Clock::now() + config_.call_timeout, stop, headers);
    if (response) return result_in(response, config_.call_timeout);
    cancel_latest();
    throw tool_error("It did not answer in {} s. The call is cancelled, but may still take effect.",
                     config_.call_timeout.count());
  } catch (const Interrupted&) {
    cancel_latest();
    throw;
  } catch (const Disconnected&) {
    transport_.reset();
    throw;
  }
}

void Client::open_transport() {
  if (config_.url.empty())
    transport_ = stdio_transport(config_, context_);
  else
    transport_ =
        config_.uses_sse ? sse_transport(config_, context_) : http_transport(config_, context_);
}

void Client::connect(Deadline deadline, const std::stop_token& stop) {
  try {
    open_transport();
    const bool is_older = config_.uses_sse && !config_.url.empty();
    if (is_older || !is_stateless_ || !is_stateless_server(deadline, stop))
      initialise(deadline, stop);
  } catch (const ToolError&) {
    const std::unique_ptr<Transport> failed = std::exchange(transport_, nullptr);
    if (!failed || !failed->may_be_older() || !connect_to_older(deadline, stop)) throw;
  } catch (...) {
    transport_.reset();
    throw;
  }
}

bool Client::connect_to_older(Deadline deadline, const std::stop_token& stop) {
  config_.uses_sse = true;
  try {
    connect(deadline, stop);
  } catch (const ToolError&) {  // The first error says more.
    config_.uses_sse = false;
  }
  return config_.uses_sse;
}

bool Client::is_stateless_server(Deadline deadline, const std::stop_token& stop) {
  if (config_.url.empty()) deadline = std::min(deadline, Clock::now() + kMaxDiscovery);
  try {
    const Json response =
        exchange("server/discover", Json::object(), deadline, stop).value_or(Json());
    instructions_ = string_member(member(response, "result"), "instructions");
    return lists_stateless(member(member(response, "result"), "supportedVersions"));
  } catch (const Disconnected&) {  // Some older servers exit on an unknown method.
    open_transport();
    return false;
  }
}

void Client::initialise(Deadline deadline, const std::stop_token& stop) {
  is_stateless_ = false;
  const Json offer = {{"protocolVersion", kSessionRevisions.front()},
                      {"capabilities", Json::object()},
                      {"clientInfo", own_identity()}};
  const std::optional<Json> response = exchange("initialize", offer, deadline, stop);
  // A stateless server that was only slow to start identifies itself in this error.
  is_stateless_ =
      response && lists_stateless(member(member(member(*response, "error"), "data"), "supported"));
  if (is_stateless_) return;
  const Json result = result_in(response, config_.startup_timeout);
  instructions_ = string_member(result, "instructions");
  const std::string revision = string_member(result, "protocolVersion");
  if (!is_session_revision(revision)) {
    throw tool_error("It uses protocol version \"{}\", which tenon does not support.",
                     abbreviate(revision, 40));
  }
  transport_->notify(json_rpc::notification("notifications/initialized"));
}

std::optional<Json> Client::exchange(const std::string& method, Json parameters, Deadline deadline,
                                     const std::stop_token& stop,
                                     std::vector<std::string> headers) {
  if (is_stateless_) {
    parameters["_meta"] = {{kRevisionKey, kStatelessRevision},
                           {"io.modelcontextprotocol/clientInfo", own_identity()},
                           {"io.modelcontextprotocol/clientCapabilities", Json::object()}};
    headers.push_back(fmt::format("MCP-Protocol-Version: {}", kStatelessRevision));
    headers.push_back("Mcp-Method: " + method);
  } else {
    headers.clear();
  }
  return transport_->exchange(json_rpc::request(++latest_id_, method, std::move(parameters)),
                              headers, deadline, stop);
}

void Client::cancel_latest() {
  transport_->notify(
      json_rpc::notification("notifications/cancelled", {{"requestId", latest_id_}}));
}

}  // namespace tenon::mcp
