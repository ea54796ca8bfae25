// What the terminal can do with a conversation, an embedding program can do too.
#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "embedded.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

std::string latest_request(const Embedded& embedded) {
  std::string text;
  for (const Message& message : embedded.model->requests().back().messages) text += message.text();
  return text;
}

void script_writing(const Embedded& embedded, const char* content) {
  embedded.model->calls("write_file", {{"path", "f"}, {"content", content}}).says("Done.");
}

TEST(AssistantConversation, AttachmentsGoWithTheNextPromptAndStayInTheBoundary) {
  const Embedded embedded;
  std::ofstream(embedded.workspace() / "a") << "on the disk";
  std::ofstream(embedded.workspace() / "../private") << "needle";
  embedded.model->says("One.").says("Two.");
  Assistant assistant(embedded.options("ask"));
  assistant.attach({"a"});
  assistant.attach({"../private"});
  assistant.attach({"notes", "in memory"});
  assistant.attach({"data", "\xFF\xFE"});
  assistant.run("Look.");
  assistant.run("Again.");
  const std::string sent = latest_request(embedded);
  EXPECT_TRUE(contains(sent, "on the disk") && !contains(sent, "needle")) << sent;
  EXPECT_TRUE(contains(sent, "in memory") && sent.find("in memory") == sent.rfind("in memory"));
  EXPECT_TRUE(contains(sent, "<not_attached path=\"data\">"));
}

TEST(AssistantConversation, SteeringFromAnotherThreadReachesEvenTheLastStepAndIsOnlyText) {
  const Embedded embedded;
  std::ofstream(embedded.workspace() / "a") << "needle";
  embedded.model->says("One.").says("Two.");
  std::optional<Assistant> assistant;
  AssistantOptions options = embedded.options("ask");
  options.on_event = [&](const Event& event) {
    if (const auto* step = std::get_if<StepEvent>(&event); step != nullptr && step->step == 1)
      std::thread([&] { assistant->steer("Also see @a."); }).join();
  };
  EXPECT_EQ(assistant.emplace(options).run("Go.").answer, "Two.");
  EXPECT_TRUE(latest_request(embedded).ends_with("Also see @a."));
  EXPECT_FALSE(contains(latest_request(embedded), "needle"));
}

TEST(AssistantConversation, TheModeChangesAndAChangeIsShownUndoneAndRedone) {
  const Embedded embedded;
  script_writing(embedded, "refused\n");
  script_writing(embedded, "new\n");
  Assistant assistant(embedded.options("read-only"));
  assistant.run("Write.");
  EXPECT_EQ(assistant.diff(), "");
  EXPECT_FALSE(assistant.redo());
  assistant.set_mode(Mode::edit);
  EXPECT_EQ(assistant.mode(), Mode::edit);
  assistant.run("Write.");
  EXPECT_TRUE(contains(assistant.diff(), "+new\n"));
  EXPECT_TRUE(assistant.undo() && embedded.read("f") == "missing");
  EXPECT_TRUE(assistant.redo() && embedded.read("f") == "new\n");
}

TEST(AssistantConversation, RewindAndForkKeepTheOriginalSession) {
  const Embedded embedded;
  script_writing(embedded, "1");
  script_writing(embedded, "2");
  AssistantOptions options = embedded.options("auto");
  Assistant assistant(options);
  assistant.run("First.");
  assistant.run("Second.");
  options.resume = assistant.session_id();
  EXPECT_NE(assistant.fork(), options.resume);
  EXPECT_THROW(assistant.rewind(3), Error);
  EXPECT_EQ(assistant.rewind(), "Second.");
  EXPECT_EQ(embedded.read("f"), "1");
  EXPECT_EQ(assistant.history().size(), 1U);
  EXPECT_EQ(Assistant(options).history().size(), 2U);
}

TEST(AssistantConversation, TheHistoryOutlastsCompaction) {
  const Embedded embedded;
  embedded.model->calls("list_files", Json::object()).says(std::string(50'000, 'a'));
  embedded.model->says("Two.").says("The summary.").says("Three.");
  Assistant assistant(embedded.options("ask"));
  EXPECT_TRUE(assistant.history().empty());
  assistant.run("First.");
  assistant.run("Second.");
  EXPECT_TRUE(assistant.compact());
  assistant.run("Third.");
  EXPECT_TRUE(contains(latest_request(embedded), "The summary."));
  const std::vector<PastTask> history = assistant.history();
  ASSERT_EQ(history.size(), 3U);
  EXPECT_EQ(history[0].prompt, "First.");
  ASSERT_EQ(history[0].messages.size(), 3U);
  EXPECT_EQ(history[0].messages[0].all<ToolCall>().at(0)->name, "list_files");
  EXPECT_EQ(history[1].messages.size(), 1U);
  EXPECT_EQ(history[2].state.answer, "Three.");
}

}  // namespace
}  // namespace tenon::test
