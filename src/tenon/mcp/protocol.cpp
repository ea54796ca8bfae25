#include "tenon/mcp/protocol.hpp"

#include <utility>

#include "tenon/core/text.hpp"

namespace tenon::mcp {

Json own_identity() { return {{"name", "tenon"}, {"version", TENON_VERSION}}; }

Json notification(std::string_view method, Json parameters) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(parameters)}};
}

Json success(const Json& id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json failure(const Json& id, int code, std::string_view message, const Json& data) {
  Json error = {{"code", code}, {"message", message}};
  if (!data.is_null()) error["data"] = data;
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", std::move(error)}};
}

Json response_to_server(const Json& request) {
  const Json& id = member(request, "id");
  return string_member(request, "method") == "ping"
             ? success(id, Json::object())
             : failure(id, kNoSuchMethod, "Method not found");
}

bool LineSplitter::feed(std::string_view bytes,
                        const std::function<void(std::string_view)>& on_line) {
  bool fits = true;
  for (const std::string_view piece : split_lines(bytes)) {
    if (!is_skipping_ && line_.size() + piece.size() > kMaxMessageBytes) {
      fits = false;
      is_skipping_ = true;
      line_ = std::string();
    }
    if (!is_skipping_) line_ += piece;
    if (!piece.ends_with('\n') || std::exchange(is_skipping_, false)) continue;
    const std::string whole = std::exchange(line_, {});
    if (const std::string_view line = trim(without_bom(whole)); !line.empty()) on_line(line);
  }
  return fits;
}

}  // namespace tenon::mcp
