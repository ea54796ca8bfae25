#include "support.hpp"
#include "tenon/os/sse.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon::test {
namespace {

RC_GTEST_PROP(Sse, ParsesHoweverTheStreamIsSplit, ()) {
  std::string_view stream =
      "\xEF\xBB\xBF"
      "data: 一\r\n\r\n: comment\n\nevent: x\ndata:two\r\ndata:  lines\r\rdata: last";
  std::vector<std::string> events;
  SseParser parser([&](std::string_view data) { events.emplace_back(data); });
  while (!stream.empty()) {
    const std::string_view piece = stream.substr(0, *rc::gen::inRange<std::size_t>(1, 9));
    parser.feed(piece);
    stream.remove_prefix(piece.size());
  }
  parser.finish();
  RC_ASSERT(events == (std::vector<std::string>{"一", "two\n lines", "last"}));
}

std::vector<Block> chat_calls(const std::vector<std::string>& deltas) {
  const EventSink ignore = [](const Event&) {};
  const auto reader = chat_reader(ignore);
  for (const std::string& delta : deltas) {
    reader->read(parse_json(R"({"choices":[{"delta":{"tool_calls":[)" + delta + "]}}]}"));
  }
  reader->read(parse_json(R"({"choices":[{"finish_reason":"stop"}]})"));
  return reader->finish().message.blocks;
}

TEST(ChatStream, InterleavedCallsWithBlankOrRepeatedFields) {
  const std::vector<Block> expected = {ToolCall{"a", "one", "{}"}, ToolCall{"b", "two", "[]"}};
  EXPECT_EQ(chat_calls({R"({"index":0,"id":"a","function":{"name":"one","arguments":"{"}})",
                        R"({"index":1,"id":"b","function":{"name":"two","arguments":"["}})",
                        R"({"index":0,"id":"","function":{"name":"","arguments":"}"}})",
                        R"({"index":1,"id":"b","function":{"name":"two","arguments":"]"}})"}),
            expected);
}

TEST(ChatStream, CallsWithNoIndexOrWithAnObjectForArguments) {
  const std::vector<Block> expected = {ToolCall{"a", "one", "{}"},
                                       ToolCall{"b", "two", R"({"x":1})"}};
  EXPECT_EQ(chat_calls({R"({"id":"a","function":{"name":"one","arguments":"{"}})",
                        R"({"function":{"arguments":"}"}})",
                        R"({"id":"b","function":{"name":"two","arguments":{"x":1}}})"}),
            expected);
}

}  // namespace
}  // namespace tenon::test
