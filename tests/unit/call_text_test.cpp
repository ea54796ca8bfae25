#include "tenon/providers/guided/call_text.hpp"

#include "support.hpp"
#include "tenon/providers/guided/prompt.hpp"
#include "tenon/providers/wire/request_parts.hpp"

namespace tenon::test {
namespace {

struct CallText : testing::Test {
  std::string read(const std::string& text) const {
    std::optional<ToolCall> call = read_call_text(text, tools);
    if (!call) return "no call";
    take_reasoning(*call, tools);
    return call->name + " " + call->arguments;
  }

  const Json schema = parse_json(
      R"({"properties": {"path": {"type": "string"}, "text": {"type": "string"}, "rare": {"type": "boolean"}}, "required": ["path", "text"]})");
  const std::vector<ToolSpec> tools = {{.name = "write",
                                        .description = "",
                                        .parameters = schema,
                                        .guided = {"Write.", "text", true}},
                                       {.name = "edit",
                                        .description = "",
                                        .parameters = schema,
                                        .guided = {.makes_small_changes = true}}};
};

TEST_F(CallText, ABlockComesBackWhole) {
  for (const char* text : {"", "a = \"\\n\"\n", "```sh\nls\n```\n}}\n", "\n  汉\n\n"}) {
    const ToolCall call{"", "write", to_text({{"path", "a"}, {"text", text}})};
    for (const CallFormat format : {CallFormat::blocks, CallFormat::json})
      EXPECT_EQ(read(call_text(call, tools, format)), "write " + call.arguments);
  }
}

TEST_F(CallText, ABlockUnderTheNameOfASmallChangeIsARewrite) {
  EXPECT_EQ(read("{\"name\": \"edit\", \"arguments\": {\"path\": \"a\", \"reasoning\": \"So.\", "
                 "\"text\":\n```py\nx\n```\n"),
            R"(write {"path":"a","text":"x\n"})");
}

TEST_F(CallText, ABlockThatIsCutOffOrMisplacedIsNoCall) {
  for (const char* rest :
       {"\"text\":\n```\nx\n", "\"text\":\n```", "\"rare\":\n```\nx\n```", "\"text\":"})
    EXPECT_EQ(read(std::string(R"({"name": "write", "arguments": {"path": "a", )") + rest),
              "no call")
        << rest;
}

TEST_F(CallText, TheGrammarHasARareArgumentOnlyAfterAResultNamesIt) {
  Request request{"", {{Role::user, {Text{"Go."}}}}, std::span(tools).first(1)};
  const auto has_it = [&] {
    return guided_request(request, {}, guided_offer(request), CallFormat::blocks)
               .grammar.find("rare") != std::string::npos;
  };
  EXPECT_FALSE(has_it());
  request.messages.push_back({Role::assistant, {ToolCall{"a", "write", "{}"}}});
  request.messages.push_back({Role::user, {ToolResult{"a", "Set rare."}}});
  EXPECT_TRUE(has_it());
}

TEST(Sampling, ALaterSampleChangesOnlyWhatWouldRepeatTheReply) {
  const auto varied = [](int sample, const char* text) {
    Json body = parse_json(text);
    vary_sampling({.system = "", .messages = {}, .sample = sample}, body);
    return to_text(body);
  };
  EXPECT_EQ(varied(0, R"({"temperature":0,"seed":7})"), R"({"temperature":0,"seed":7})");
  EXPECT_EQ(varied(2, R"({"temperature":0,"seed":7})"), R"({"temperature":0.8,"seed":9})");
  EXPECT_EQ(varied(2, R"({"temperature":1})"), R"({"temperature":1})");
  EXPECT_EQ(varied(2, "{}"), "{}");
}

}  // namespace
}  // namespace tenon::test
