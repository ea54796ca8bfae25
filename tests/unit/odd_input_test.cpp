// What the fuzz targets have found, each with the right value. The large inputs take
// minutes wherever their cost grows faster than their size.
#include <fmt/format.h>

#include "support.hpp"
#include "tenon/cli/terminal/markdown_line.hpp"
#include "tenon/core/need.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/transcript.hpp"
#include "tenon/os/git_config.hpp"
#include "tenon/policy/rule.hpp"
#include "tenon/providers/guided/guided.hpp"
#include "tenon/providers/repair/text_calls.hpp"
#include "tenon/providers/wire/wire.hpp"
#include "tenon/settings/dotenv.hpp"
#include "tenon/tools/definitions/command_template.hpp"
#include "tenon/tools/support/text_edit.hpp"
#include "tenon/tools/user/tool_header.hpp"

namespace tenon::test {
namespace {

std::string times(std::size_t count, std::string_view piece) {
  return replace_all(std::string(count, '.'), ".", piece);
}

Usage usage_in(std::string_view api, std::string_view event) {
  const EventSink ignore = [](const Event&) {};
  const auto reader = wire_format(api).reader(ignore);
  reader->read(parse_json(replace_all(std::string(event), "MAX", "9223372036854775807")));
  return reader->finish().usage;
}

TEST(OddInput, CountsOfTokensAreHeldToARange) {
  const Usage chat = usage_in("chat", R"({"usage":{"prompt_tokens":MAX,"completion_tokens":-1}})");
  EXPECT_EQ(chat.input_tokens, 1'000'000'000);
  EXPECT_EQ(chat.output_tokens, 0);
  const Usage messages = usage_in("messages", R"({"type":"message_delta",
      "usage":{"input_tokens":MAX,"cache_read_input_tokens":1}})");
  EXPECT_EQ(messages.input_tokens, 1'000'000'001);
  const Usage responses = usage_in("responses", R"({"type":"response.completed",
      "response":{"usage":{"output_tokens":MAX}}})");
  EXPECT_EQ(responses.output_tokens, 1'000'000'000);
}

std::string guided_answer_in(std::string reply) {
  auto model = std::make_unique<ScriptedProvider>();
  model->says(std::move(reply));
  const std::vector<ToolSpec> tools = {{"t", "", Json::object()}};
  return GuidedProvider(std::move(model))
      .complete({"", {{Role::user, {Text{"Go."}}}}, tools}, [](const Event&) {}, {})
      .message.text();
}

TEST(OddInput, AGuidedAnswerThatIsNotQuiteJsonIsKept) {
  const std::string start = R"({"name":"answer","arguments":{"text":")";
  EXPECT_EQ(guided_answer_in(start + "one\ntwo\"}}"), "one\ntwo");
  EXPECT_EQ(guided_answer_in(start + R"(C:\users\x \ud83d alone \u6c49"}})"),
            R"(C:\users\x \ud83d alone 汉)");
}

TEST(OddInput, ManyBrokenCallsAreEachReadOnce) {
  const std::vector<ToolSpec> tools = {{"t", "", {}}};
  const std::string good = R"(<tool_call>{"name":"t","arguments":{"a":"</tool_call>"}})";
  const TextCalls found =
      find_text_calls(times(30'000, "<tool_call>{</tool_call>") + good, tools, true);
  ASSERT_EQ(found.calls.size(), 1U);
  EXPECT_EQ(found.calls[0].arguments, R"({"a":"</tool_call>"})");
}

TEST(OddInput, AProgramIsSeenAfterABackslashThatJoinsNoLines) {
  for (const char* command :
       {"(echo \\\\\nrm x)", "echo # \\\nrm x", "r\\\nm x", "echo \\\\\nr\\\nm x"}) {
    EXPECT_GT(std::ranges::count(possible_commands(command), ShellWords{"rm", "x"}), 0) << command;
  }
}

TEST(OddInput, ARuleWithManyDoubleStars) {
  const Rule rule("tool:" + times(12, "**/a/") + "x", "/project");
  EXPECT_FALSE(rule.matches_path(times(60, "a/") + "y"));
  EXPECT_TRUE(rule.matches_path(times(60, "a/") + "x"));
}

TEST(OddInput, ADotenvWithLongBlanksOrManyOpenQuotes) {
  for (const std::string& junk : {times(1'000'000, " "), times(160'000, "A=“\n")})
    EXPECT_EQ(parse_dotenv(junk + "\nKEY=k", ".env", {}, {"KEY"}), (Environment{{"KEY", "k"}}));
}

TEST(OddInput, ADotenvCannotGrowWithoutLimit) {
  std::string text = "A=" + times(60'000, "x") + "\n";
  for (int i = 0; i < 1000; ++i) text += fmt::format("B{}=${{A}}\n", i);
  EXPECT_EQ(parse_dotenv(text + "KEY=k", ".env", {}, {"KEY"}), (Environment{{"KEY", "k"}}));
  EXPECT_THROW(parse_dotenv(text + "KEY=${A}", ".env", {}, {"KEY"}), Error);
}

TEST(OddInput, ADotenvReferenceMayHaveADefault) {
  EXPECT_EQ(parse_dotenv("A=1\nB=\nKEY=${A:-x}${B:-y}${C:-z}", ".env", {}, {"KEY"}),
            (Environment{{"KEY", "1yz"}}));
}

std::optional<UserTool> tool_with(const std::string& toml) {
  return read_tool_header("t", "/// tool\ndescription = 'd'\n" + toml + "\n///");
}

TEST(OddInput, AToolHeaderWithAnEndlessKey) {
  try {
    tool_with(times(100'000, "a.") + "a = 1");
    FAIL();
  } catch (const ToolFileError& fault) {
    EXPECT_STREQ(fault.what(), "The header exceeds the limit of 32 kB. Shorten it.");
  }
  EXPECT_THROW(tool_with("[args.a.items." + times(5000, "a.") + "a]"), ToolFileError);
}

TEST(OddInput, ACrBeforeACrlfShiftsNothing) {
  EXPECT_EQ(with_line_ends_of("a\r\r\nb\nc\r\n", "x\nb\nc\n", false), "x\r\nb\nc\r\n");
  EXPECT_EQ(apply_edit({"f", {}, "a\r\nb a\r\r\nb"}, {"a\r\r\nb", "c"}).text, "a\r\nb c");
}

TEST(OddInput, EditsOfVeryLongLines) {
  const std::string blanks = "x" + times(100'000, " ");
  EXPECT_EQ(apply_edit({"f", {}, blanks + "y"}, {blanks + "y", blanks + "z"}).text, blanks + "z");
  const std::string half = times(33'000, "a,b");
  EXPECT_EQ(apply_edit({"f", {}, half + half}, {half + " ", "c"}).text, half + "c");
}

TEST(OddInput, APromptAfterRecordsThatAreOutOfOrderIsNotSummarisedAway) {
  const Entry summary{.message = {Role::user, {Text{"So far."}}},
                      .kind = Entry::Kind::summary,
                      .compaction = {.keep_from = 8},
                      .number = 9};
  Transcript transcript({summary, {.message = {Role::user, {Text{"Old."}}}, .number = 1}});
  transcript.append({{Role::user, {Text{"New."}}}, Entry::Kind::prompt});
  EXPECT_EQ(visible_entries(transcript.entries()).back().message.text(), "New.");
  EXPECT_EQ(transcript.entries().back().number, 10);
}

TEST(OddInput, ALineOfManyTabs) {
  EXPECT_EQ(cli::StyledLine(times(200'000, "\t")).width(), 800'000U);
}

TEST(OddInput, NestedEmphasisHasItsStyleOnce) {
  EXPECT_EQ(cli::render_line("*a *b **c** d* e*", 80).at(0).bytes(true),
            "\x1b[0;3ma b \x1b[0;3;1mc\x1b[0;3m d e\x1b[0m");
}

TEST(OddInput, ATableThatCannotFitIsNotLaidOut) {
  const std::string table = "|a|b|c|\n|-|-|-|\n|1|2|3|\n";
  EXPECT_EQ(cli::render_table(table, 12).at(2).bytes(false), "1  │ 2  │ 3 ");
  EXPECT_TRUE(cli::render_table(table, 11).empty());
}

TEST(OddInput, ABackslashDoesNotContinueAHeaderOfGitsSettings) {
  const GitSetting setting = parse_git_config("[a \"b\\\nkey = 1\n").at(0);
  EXPECT_EQ(setting.subsection + " " + setting.key, "b key");
}

TEST(OddInput, ACarriageReturnIsNoPartOfAKeyInGitsSettings) {
  EXPECT_EQ(parse_git_config("[core]\r\n\tbare\r").at(0).key, "bare");
}

TEST(OddInput, AHostEndsInAtMostOneDot) {
  EXPECT_EQ(Authority::parse("a.test.:80").value_or(Authority()).host, "a.test");
  EXPECT_FALSE(Authority::parse("a.test..:80"));
}

TEST(OddInput, AFormFeedInACommandsArgumentsIsALetter) {
  const Definition command{"c", "c.md", Dialect::claude, FrontMatter("<$0> <$1>")};
  EXPECT_EQ(expand_command(command, "a\vb \fc", "/work").at(0).text, "<a\vb> <\fc>");
}

}  // namespace
}  // namespace tenon::test
