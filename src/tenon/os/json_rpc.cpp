#include "tenon/os/json_rpc.hpp"

#include <utility>

#include "tenon/core/text.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::json_rpc {
namespace {

/// JavaScript and Java write half of a character if a text was cut there. The parser would refuse
/// the whole message, and then its sender would never get a response.
std::string without_lone_surrogates(std::string_view line) {
  constexpr std::size_t kEscapeSize = 6;
  std::string text(line);
  const auto is_half = [&](std::size_t at, std::string_view digits) {
    const std::string start =
        at + kEscapeSize <= text.size() ? ascii_lower(text.substr(at, 4)) : "";
    return start.starts_with("\\ud") && contains(digits, start.substr(3));
  };
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    if (is_half(at, "89ab") && is_half(at + kEscapeSize, "cdef"))
      at += kEscapeSize;
    else if (is_half(at, "89abcdef"))
      text.replace(at, kEscapeSize, "\\ufffd");
  }
  return text;
}

}  // namespace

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

Json request(const Json& id, std::string_view method, Json parameters) {
  Json message = notification(method, std::move(parameters));
  message["id"] = id;
  return message;
}

Json method_not_found(const Json& id) { return failure(id, kMethodNotFound, "Method not found"); }

bool is_request(const Json& message) {
  return message.contains("method") && message.contains("id");
}

std::string to_line(const Json& message) { return to_text(message) + "\n"; }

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

void Connection::serve(const std::function<void(const Json&)>& handle, const std::stop_token& stop,
                       const std::function<void(const Json&)>& on_response) {
  const auto receive = [&](std::string_view line) {
    Json message;
    try {
      message = parse_json(without_lone_surrogates(line));
    } catch (const JsonError& error) {
      return send(failure(nullptr, kParseError, std::string("This is not JSON: ") + error.what()));
    }
    if (!string_member(message, "method").empty()) return handle(message);
    if (on_response && (message.contains("result") || message.contains("error")))
      return on_response(message);
    send(failure(member(message, "id"), kInvalidRequest, "Send one request per line."));
  };
  LineSplitter lines;
  std::vector<char> buffer(65536);
  while (wait_readable({input_}, kNever, stop)) {
    const std::size_t size = read_some(input_, buffer, "Cannot read a request");
    if (size == 0) break;
    if (lines.feed({buffer.data(), size}, receive)) continue;
    send(failure(nullptr, kInvalidRequest,
                 "A message can be at most " + human_size(kMaxMessageBytes) + "."));
  }
  lines.feed("\n", receive);
}

void Connection::send(const Json& message) {
  const std::lock_guard lock(send_mutex_);
  try {
    write_all(output_, to_line(message), "write");
  } catch (const std::system_error&) {  // The client has disconnected, so the input ends too.
  }
}

}  // namespace tenon::json_rpc
