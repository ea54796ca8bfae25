// How streamed events become a reply. tests/e2e/test_streams.py runs one case of each kind.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tenon/providers/wire/wire.hpp"

namespace tenon::test {
namespace {

using JsonEvents = std::vector<std::string>;

Reply read_events(std::string_view api, const JsonEvents& events) {
  const EventSink ignore = [](const Event&) {};
  const std::unique_ptr<ReplyReader> reader = wire_format(api).reader(ignore);
  for (const std::string& event : events) reader->read(parse_json(event));
  EXPECT_TRUE(reader->is_complete());
  return reader->finish();
}

std::string chat_end(std::string_view reason) {
  return fmt::format(R"({{"choices":[{{"delta":{{}},"finish_reason":"{}"}}]}})", reason);
}

/// A fragment of a call. A null name or id, or a negative index, is left out.
std::string call_fragment(const Json& arguments, const char* name, int index = -1,
                          const char* id = nullptr) {
  Json call;
  call["function"]["arguments"] = arguments;
  if (name != nullptr) call["function"]["name"] = name;
  if (index >= 0) call["index"] = index;
  if (id != nullptr) call["id"] = id;
  return fmt::format(R"({{"choices":[{{"delta":{{"tool_calls":[{}]}}}}]}})", to_text(call));
}

TEST(ReplyReader, AssemblesChatCallsHoweverTheyAreStreamed) {
  const std::string a = R"({"path":"a"})";
  const std::string b = R"({"path":"b"})";
  const std::string start = a.substr(0, 4);
  const auto named = [](const Json& arguments, int index = -1, const char* id = nullptr) {
    return call_fragment(arguments, "t", index, id);
  };
  const auto more = [](const std::string& arguments, int index = -1, const char* id = nullptr) {
    return call_fragment(arguments, nullptr, index, id);
  };
  const auto expect = [](const char* name, JsonEvents events, const std::string& arguments) {
    events.push_back(chat_end("stop"));
    const Reply reply = read_events("chat", events);
    std::string found;
    for (const ToolCall* call : reply.message.all<ToolCall>()) {
      EXPECT_EQ(call->name, "t") << name;
      found += (found.empty() ? "" : " ") + call->arguments;
    }
    EXPECT_EQ(found, arguments) << name;
  };
  const std::string both = a + " " + b;
  expect("no index", {named(start, -1, "x"), more(a.substr(4)), named(b, -1, "y")}, both);
  expect("blank id and name", {named(start, 0, "x"), call_fragment(a.substr(4), "", 0, "")}, a);
  expect("repeated id and name",
         {named(start, 0, "x"), named(a.substr(4), 0, "x"), named("", 0, "x")}, a);
  expect("the whole call repeated", {named(a, 0, "x"), named(a, 0, "x")}, a);
  expect("no ids", {named(a), named(b)}, both);
  expect("one index for two", {named(a, 0, "x"), named(b, 0, "y")}, both);
  expect("one id for two", {named(a, 0, "x"), named(b, 1, "x")}, both);
  expect("one id and index for two", {named(a, 0, "x"), named(b, 0, "x")}, both);
  expect("a name, then a new brace", {named(""), more(a), named(""), more(b)}, both);
  expect("the id null", {named(a, -1, "null"), named(b, -1, "null")}, both);
  expect("a new id on each delta", {named(start, 0, "x"), more(a.substr(4), 0, "y")}, a);
  expect("a late name", {more(start, 0, "x"), named(a.substr(4), 0)}, a);
  expect("an object", {named(parse_json(a), 0, "x")}, a);
  expect("an opening {}", {named("{}", 0, "x"), more(start, 0), more(a.substr(4))}, a);
  expect("interleaved",
         {named(start, 0), named(start, 1), more(a.substr(4), 0), more(b.substr(4), 1)}, both);
}

/// Reads a reply that has one call and stops for `reason`.
Reply::Ending ending_of(std::string_view api, std::string_view reason) {
  JsonEvents events = {call_fragment("{}", "t", 0, "x"), chat_end(reason)};
  if (api == "messages") {
    events = {R"({"type":"content_block_start","content_block":{"type":"tool_use","name":"t"}})",
              fmt::format(R"({{"type":"message_delta","delta":{{"stop_reason":"{}"}}}})", reason)};
  } else if (api == "responses") {
    events = {
        R"({"type":"response.output_item.done","item":{"type":"function_call","name":"t"}})",
        fmt::format(
            R"({{"type":"response.incomplete","response":{{"incomplete_details":{{"reason":"{}"}}}}}})",
            reason)};
  }
  const Reply reply = read_events(api, events);
  EXPECT_EQ(reply.message.all<ToolCall>().size(), 1U);
  return reply.ending;
}

void expect_ending(Reply::Ending ending, const char* api,
                   std::initializer_list<const char*> reasons) {
  for (const char* reason : reasons)
    EXPECT_EQ(ending_of(api, reason), ending) << api << " " << reason;
}

TEST(ReplyReader, KnowsEachServicesStopReasons) {
  using enum Reply::Ending;
  expect_ending(truncated, "chat", {"length", "model_length", "model_context_window_exceeded"});
  expect_ending(truncated, "messages", {"max_tokens", "model_context_window_exceeded"});
  expect_ending(truncated, "responses",
                {"max_output_tokens", "max_messages", "reasoning_deadline_exceeded"});
  expect_ending(refused, "chat", {"content_filter", "sensitive", "content_filter: RECITATION"});
  expect_ending(refused, "messages", {"refusal"});
  expect_ending(refused, "responses", {"content_filter"});
  expect_ending(complete, "chat", {"stop", "something_new"});
  expect_ending(complete, "messages", {"end_turn", "something_new"});
  for (const char* reason :
       {"error", "network_error", "insufficient_system_resource", "MALFORMED_FUNCTION_CALL"})
    EXPECT_THROW(ending_of("chat", reason), TransientError) << reason;
  EXPECT_THROW(ending_of("messages", "schema_enforcement_failed"), TransientError);
}

}  // namespace
}  // namespace tenon::test
