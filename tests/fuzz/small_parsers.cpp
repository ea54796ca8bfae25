// Services' errors with their hints of when to retry, front matter, MCP's lines, and `${NAME}`.
// A second section is the header Retry-After.
#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/json_rpc.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/tools/definitions/front_matter.hpp"

namespace tenon::fuzz {
namespace {

void check_service_error(const HttpResponse& response) {
  using namespace std::chrono_literals;
  const auto wait = retry_hint(response).value_or(0ms);
  require(wait >= 0ms && wait <= 365 * 24h, "a wait is from nothing to a year");
  try {
    throw_service_error(response);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(is_valid_utf8(message) && message.size() < 2000, "an error is short, and UTF-8");
  }
}

std::vector<std::string> mcp_lines(const std::vector<std::string_view>& pieces) {
  std::vector<std::string> lines;
  json_rpc::LineSplitter splitter;
  for (const std::string_view piece : pieces)
    splitter.feed(piece, [&](std::string_view line) { lines.emplace_back(line); });
  return lines;
}

void check_expansion(std::string_view text) {
  try {
    const std::string expanded = expand_variables(text, {{"HOME", "/home/user"}}, "mcp.json");
    require(contains(text, "${") || expanded == text, "text with no variable is left alone");
  } catch (const Error& error) {
    require(contains(error.what(), "mcp.json"), "an unset variable's origin is named");
  }
}

}  // namespace

void small_parsers(std::string_view input) {
  const std::string body(take_section(input));
  check_service_error({200, body});
  check_service_error({403, body, {{"retry-after", std::string(input)}}});
  require(
      is_valid_utf8(
          FrontMatter(make_valid_utf8(head_bytes(body, FrontMatter::kMaxBytes / 4))).description()),
      "a value of the front matter is UTF-8");
  require(mcp_lines({body}) == mcp_lines(byte_pieces(body)), "lines don't depend on the pieces");
  check_expansion(body);
}

}  // namespace tenon::fuzz
