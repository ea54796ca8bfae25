// Calls and reasoning that a model writes as text. tests/e2e/test_repairs.py runs one of each kind.
#include <gtest/gtest.h>

#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/repair/repairing.hpp"

namespace tenon::test {
namespace {

const std::string kContent = "a \"}\" </tool_call>\n```\n<b>\n```\n";
const std::string kWrite =
    R"({"name": "write_file", "arguments": {"path": "a", "content": )" + to_text(kContent) + "}}";
const std::string kTagged = "<tool_call>\n" + kWrite + "\n</tool_call>";
const std::string kFenced = "```json\n" + kWrite + "\n```";
const std::string kXml =
    "<function=write_file>\n<parameter=path>\na\n</parameter>\n<parameter=content>\n" + kContent +
    "\n</parameter>\n<parameter=append>\nTrue\n</parameter>\n</function>";
const std::string kInvoke = R"(<｜DSML｜invoke name="write_file">
<｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter>
<｜DSML｜parameter name="append" string="false">true</｜DSML｜parameter>
<｜DSML｜parameter name="content" string="true">)" +
                            kContent + "</｜DSML｜parameter>\n</｜DSML｜invoke>";
const std::string kDsml = "<｜DSML｜tool_calls>\n" + kInvoke + "\n</｜DSML｜tool_calls>";
const std::string kListing = R"(<tool_call>{"name": "list_files"}</tool_call>)";

/// Streams the text of `next` three bytes at a time.
class FragmentingProvider final : public Provider {
 public:
  Reply complete(const Request&, const EventSink& emit, const std::stop_token&) override {
    const std::string text = next.text();
    for (std::size_t at = 0; at < text.size(); at += 3) emit(TextEvent{text.substr(at, 3)});
    return {next};
  }

  Message next;
};

struct Repaired {
  Message message;
  std::string text_shown;
  std::string reasoning_shown;
  std::size_t text_events = 0;
  std::size_t notices = 0;

  std::vector<const ToolCall*> calls() const { return message.all<ToolCall>(); }
};

class RepairedModel {
 public:
  explicit RepairedModel(bool accepts_bare_json = true)
      : repairing_(std::move(owned_), accepts_bare_json) {}

  Repaired says(const std::string& text, std::vector<Block> more = {},
                const Messages& history = {}) {
    more.emplace_back(Text{text});
    inner_->next = {Role::assistant, std::move(more)};
    Repaired seen;
    const EventSink emit = [&](const Event& event) {
      if (const auto* words = std::get_if<TextEvent>(&event)) {
        seen.text_shown += words->text;
        ++seen.text_events;
      }
      if (const auto* words = std::get_if<ReasoningEvent>(&event))
        seen.reasoning_shown += words->text;
      if (std::holds_alternative<NoticeEvent>(event)) ++seen.notices;
    };
    seen.message = repairing_.complete({"", history, tools_}, emit, {}).message;
    return seen;
  }

 private:
  std::vector<ToolSpec> tools_ = {{"write_file", "", {}}, {"list_files", "", {}}, {"bash", "", {}}};
  std::unique_ptr<FragmentingProvider> owned_ = std::make_unique<FragmentingProvider>();
  FragmentingProvider* inner_ = owned_.get();
  RepairingProvider repairing_;
};

void expect_unchanged(const Repaired& seen, const std::string& text) {
  EXPECT_EQ(seen.message.text(), text);
  EXPECT_EQ(seen.text_shown, text);
  EXPECT_TRUE(seen.calls().empty() && seen.notices == 0) << text;
}

void expect_write(const std::string& remark, const std::string& form) {
  SCOPED_TRACE(form);
  const Repaired seen = RepairedModel().says(remark + form);
  ASSERT_EQ(seen.calls().size(), 1U);
  const ToolCall& call = *seen.calls().front();
  const Json arguments = parse_json(call.arguments);
  EXPECT_TRUE(call.name == "write_file" && call.from_text && seen.notices == 1);
  EXPECT_EQ(string_member(arguments, "path"), "a");
  EXPECT_EQ(string_member(arguments, "content"), kContent);
  EXPECT_EQ(seen.text_shown, remark);
}

/// One letter for each call: `v` if its arguments are valid JSON, or `x` if it can't run.
std::string call_validity(const std::string& text) {
  const Repaired seen = RepairedModel().says(text);
  std::string letters;
  for (const ToolCall* call : seen.calls()) letters += try_parse_json(call->arguments) ? 'v' : 'x';
  return letters;
}

TEST(Repair, ACallWrittenAsTextBecomesACall) {
  for (const std::string& form :
       {kTagged, "<tool_call>" + kWrite, "<tool_call>\n" + kXml + "\n</tool_call>",
        kXml + "\n</tool_call>", kDsml,
        replace_all(replace_all(kDsml, "｜", "｜｜"), "tool_calls", "function_calls"), kInvoke}) {
    expect_write("I will write it: 1 < 2.\n", form);
  }
  expect_write("", " " + kWrite + "\n");
  expect_write("", kFenced);
}

TEST(Repair, AnExampleOfACallStaysText) {
  for (const std::string& text : std::vector<std::string>{
           "Like so:\n````\n" + kTagged + "\n````\nThat is all.",
           "Like so:\n~~~xml\n" + kDsml + "\n~~~",
           "```python\nFENCE = \"```\"\n" + kListing + "\n```",
           replace_all("```markdown\n```xml\n@\n```\n@\n```", "@", kListing),
           "Write `" + kListing + "` to call it.",
           "The tags <tool_call> and <function=bash> open a call.",
           replace_all(kTagged, "write_file", "launch"),
           "You could send " + kWrite,
           kWrite + " would do it.",
           kFenced + "\nwould do it.",
           R"({"name": "bash", "version": "5.2"})",
       }) {
    expect_unchanged(RepairedModel().says(text), text);
  }
}

TEST(Repair, BareJsonIsTextAndStreamsUnlessItIsAccepted) {
  for (const std::string& text : {kWrite, kFenced}) {
    const Repaired seen = RepairedModel(false).says(text);
    expect_unchanged(seen, text);
    EXPECT_GT(seen.text_events, 10U);
  }
  EXPECT_EQ(RepairedModel(false).says(kTagged).calls().size(), 1U);
}

TEST(Repair, BareJsonIsTextAfterANativeCall) {
  const ToolCall native{"1", "bash", "{}"};
  RepairedModel model;
  model.says("", {native});
  expect_unchanged(model.says(kFenced),
                   kFenced);  // Even though the history no longer has the call.

  RepairedModel resumed;
  expect_unchanged(resumed.says(kFenced, {}, {{Role::assistant, {native}}}), kFenced);
  expect_unchanged(resumed.says(kWrite), kWrite);

  RepairedModel text_only;
  EXPECT_EQ(text_only.says(kFenced, {}, {text_only.says(kFenced).message}).calls().size(), 1U);
}

TEST(Repair, ATruncatedOrMalformedCallCannotRun) {
  for (const std::string& text : {kTagged, "<tool_call>\n" + kXml, kDsml, " " + kWrite, kFenced})
    EXPECT_EQ(call_validity(text.substr(0, text.find("<b>"))), "x") << text;
  EXPECT_EQ(call_validity("I remove the stray ``` from it.\n" + kListing), "v");
  EXPECT_EQ(call_validity(
                replace_all(kXml, "\n</parameter>\n<parameter=append>", "\n<parameter=append>")),
            "x");
  EXPECT_EQ(call_validity(replace_all(kInvoke, "true</｜DSML｜parameter>", "true")), "x");
  EXPECT_EQ(call_validity("<tool_call>{\"arguments\": \"\n\", \"name\": \"bash\"}</tool_call>" +
                          kListing),
            "xv");
}

TEST(Repair, ThinkTextIsReasoningAndCallsInItAreIgnored) {
  for (const std::string& reasoning : std::vector<std::string>{
           "\n<think>\n想一想\n</think>\n\n", "想一想\n</think>\n\n", "想一想。</think>",
           "It's `a`, or \"b\".\n</think>\n\n", "<think>" + kListing + "</think>",
           "Maybe " + kListing + "\n</think>\n\n", kListing + ".</think>"}) {
    const Repaired seen = RepairedModel().says(reasoning + "Yes.");
    EXPECT_EQ(seen.message.text(), "Yes.") << reasoning;
    EXPECT_TRUE(seen.calls().empty() && seen.notices == 1) << reasoning;
  }
}

TEST(Repair, ReasoningInTagsEndsAtTheFirstUnquotedTag) {
  for (const std::string reasoning :
       {"想一想\n", "The tag is `</think>`, so", "Is it \"a</think>b\"?", "```\n</think>\n```\n",
        "A 5\" nail", "Use `ls`"}) {
    const Repaired seen = RepairedModel().says("<think>\n" + reasoning + "</think>\n\nYes.");
    EXPECT_EQ(seen.reasoning_shown, reasoning);
    EXPECT_EQ(seen.text_shown, "Yes.");
    EXPECT_EQ(seen.message.text(), "Yes.");
  }
}

TEST(Repair, AQuotedOrMentionedThinkTagCutsNothing) {
  for (const char* text : {
           "It must end in:\n</think>\nand no more.",
           "It must end in:\n</think>\n\nAnd no more.",
           "The tag <think> opens a thought, and </think> ends it. <",
           "It ends with </think>\n\nThen comes the answer.",
           "</think> ends the reasoning.",
           "</think>是结束标签。",
           "标签</think>表示结束。",
           "Use (</think>), **</think>** or “</think>”.",
           "Call `split('Done.</think>Yes')` on it.",
           "Call split('Done.</think>Yes') on it.",
           "It wrote \"Done.</think>Yes\" there.",
           "它写了“好。</think>是”。",
           "Use <code>a.</think>B</code>.",
           "The pattern .*?</think> matches it.",
           "Like so\n```\nHm.\n</think>\n\nYes.\n```",
           "Like so\n~~~\nHm.\n</think>\n\nYes.\n~~~",
           "text = \"\"\"Hm.\n</think>\n\nYes.\"\"\"",
           "Like so\n\n    </think>\n\nSee?",
           "Like so\n> </think>\n\nSee?",
       }) {
    expect_unchanged(RepairedModel().says(text), text);
  }
}

TEST(Repair, AModelWithAReasoningFieldHasNoImplicitThinkTag) {
  const std::string text = "One.\n</think>\n\nTwo.";
  const Reasoning reasoning{"Hm.", "reasoning_content"};
  RepairedModel model;
  expect_unchanged(model.says(text, {reasoning}), text);
  expect_unchanged(model.says(text), text);
  expect_unchanged(RepairedModel().says(text, {}, {{Role::assistant, {reasoning}}}), text);
}

TEST(Repair, ArgumentsAreConvertedThroughEveryKindOfSchemaBranch) {
  const Json schema = parse_json(R"({"type":"object","required":["a"],"properties":{
    "a":{"type":["integer","null"]},"b":{"oneOf":[{"type":"array","items":{"type":"boolean"}}]},
    "c":{"type":"string"},"d":{"anyOf":[{"type":"string"},{"type":"integer"}]}}})");
  Json arguments = parse_json(R"({"a":"1","b":["True"],"c":null,"d":"2"})");
  EXPECT_EQ(repair_arguments(schema, arguments).size(), 3U);
  EXPECT_EQ(to_text(arguments), R"({"a":1,"b":[true],"d":"2"})");
  EXPECT_EQ(signature({"t", "", schema}),
            "t(a: integer | null, b?: array, c?: string, d?: string | integer)");
}

}  // namespace
}  // namespace tenon::test
