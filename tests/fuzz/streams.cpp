// The input has the data of one event on each line.
#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/transcript.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon::fuzz {
namespace {

std::optional<Reply> read_stream(std::string_view api, std::string_view input) {
  std::string said;
  const EventSink emit = collect_text(said);
  const std::unique_ptr<ReplyReader> reader = wire_format(api).reader(emit);
  try {
    for (const std::string_view data : split_lines(input)) {
      const std::optional<Json> event = try_parse_json(make_valid_utf8(data));
      if (!event || is_error_event(*event)) break;
      reader->read(*event);
    }
    return reader->finish();
  } catch (const Error& error) {
    require(is_valid_utf8(error.what()), "an error's message is UTF-8");
    return std::nullopt;
  }
}

void require_summable(const Usage& usage) {
  constexpr std::int64_t kMost = 1'000'000'000'000;
  for (const std::int64_t count : {usage.input_tokens, usage.output_tokens, usage.cached_tokens})
    require(count >= 0 && count <= kMost, "counts of tokens can be added up");
}

void check_stream(std::string_view api, std::string_view input) {
  std::optional<Reply> reply = read_stream(api, input);
  if (!reply) return;
  require_valid_text(reply->message);
  require_summable(reply->usage);
  require(reply->message.blocks.size() <= ReplyReader::kMaxBlocks + 2, "the blocks are limited");
  reply->message.model = "model";
  const std::vector<Entry> history = {{{Role::user, {Text{"Go."}}}}, {reply->message}};
  require_sendable({"", normalise(history)});
}

}  // namespace

void chat_stream(std::string_view input) { check_stream("chat", input); }
void messages_stream(std::string_view input) { check_stream("messages", input); }
void responses_stream(std::string_view input) { check_stream("responses", input); }

}  // namespace tenon::fuzz
