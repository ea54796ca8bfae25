// The library as a program embeds it. This program's `main` knows nothing of the sandbox.
#include <gtest/gtest.h>

#include <fstream>
#include <future>

#include "embedded.hpp"

namespace tenon::test {
namespace {

struct NoteArgs {
  Path path;
  std::string text;
};

std::string write_note(const NoteArgs& args, Context& context) {
  context.write(args.path.text, args.text);
  return "Noted.";
}

TEST(Assistant, UndoWarnsOfWhatItLeavesAndTheSessionResumesByItsId) {
  const Embedded embedded;
  std::string warnings;
  AssistantOptions options = embedded.options("auto");
  options.on_event = [&](const Event& event) {
    if (const auto* notice = std::get_if<NoticeEvent>(&event)) warnings += notice->message;
  };
  embedded.model->calls("write_file", {{"path", "f"}, {"content", "agent"}}).says("Done.");
  std::optional<Assistant> assistant(options);
  assistant->run("Write.");
  std::ofstream(embedded.workspace() / "f") << "user";
  EXPECT_TRUE(assistant->undo());
  EXPECT_EQ(embedded.read("f"), "user");
  EXPECT_TRUE(warnings.starts_with("Undo left alone f:")) << warnings;
  options.resume = assistant->session_id();
  EXPECT_EQ(assistant.emplace(options).session_id(), options.resume);
}

TEST(Assistant, ManyRunInOneProcessEachInItsOwnSandbox) {
  const auto work = [](const std::string& word) {
    const Embedded scene;
    scene.model->calls("bash", {{"command", "echo " + word + " >> /tmp/own; cp /tmp/own a"}})
        .says("Done.");
    const TaskState task = Assistant(scene.options("auto")).run("Go.");
    return task.answer + scene.read("a");
  };
  std::vector<std::future<std::string>> agents(16);
  for (std::size_t i = 0; i < agents.size(); ++i)
    agents[i] = std::async(std::launch::async, work, std::to_string(i));
  for (std::size_t i = 0; i < agents.size(); ++i)
    EXPECT_EQ(agents[i].get(), "Done." + std::to_string(i) + "\n");
}

TEST(Assistant, AnAddedToolIsAskedAboutAndUndone) {
  const Embedded scene;
  AssistantOptions options = scene.options("ask");
  options.tools = {make_tool("note", "Write.",
                             {writes("path", &NoteArgs::path), arg("text", &NoteArgs::text)},
                             write_note)};
  options.ask = [](const Question& question, const std::stop_token&) -> Answer {
    if (question.preview.find("first") != std::string::npos) return {Answer::no, "Try again."};
    return {Answer::yes};
  };
  scene.model->calls("note", {{"path", "a"}, {"text", "first"}})
      .calls("note", {{"path", "a"}, {"text", "second"}})
      .says("Done.");
  Assistant assistant(options);
  EXPECT_EQ(assistant.run("Go.").status, TaskStatus::done);
  EXPECT_TRUE(scene.model->results().front().ends_with("They said: Try again."));
  EXPECT_EQ(scene.read("a"), "second");
  EXPECT_TRUE(assistant.undo());
  EXPECT_EQ(scene.read("a"), "missing");
}

TEST(Assistant, AToolCannotWriteWhatItDidNotDeclare) {
  const Embedded scene;
  AssistantOptions options = scene.options("auto");
  options.tools = {make_tool("note", "Write.",
                             {reads("path", &NoteArgs::path), arg("text", &NoteArgs::text)},
                             write_note)};
  scene.model->calls("note", {{"path", "a"}, {"text", "b"}}).says("Done.");
  EXPECT_EQ(Assistant(options).run("Go.").steps.at(0).outcome, Outcome::denied);
}

/// Fails a number of times, and then answers.
class FlakyProvider final : public Provider {
 public:
  explicit FlakyProvider(int failures) : failures_(failures) {}
  Reply complete(const Request&, const EventSink&, const std::stop_token&) override {
    if (failures_-- > 0)
      throw TransientError(ErrorKind::network, "Busy.", std::chrono::milliseconds(1));
    return {{Role::assistant, {Text{"Done."}}}};
  }

 private:
  int failures_;
};

TEST(Assistant, ItsOwnProviderIsRetriedUpToMaxTries) {
  const Embedded scene;
  AssistantOptions options = scene.options("auto");
  options.settings.emplace("max_tries", "5");
  options.provider = std::make_shared<FlakyProvider>(4);
  EXPECT_EQ(Assistant(options).run("Go.").answer, "Done.");
  options.provider = std::make_shared<FlakyProvider>(5);
  EXPECT_EQ(Assistant(options).run("Go.").error.value().kind(), ErrorKind::network);
}

TEST(Assistant, ResumesAndReadsNoSettingsFileUnlessToldTo) {
  const Embedded scene;
  fs::create_directory(scene.workspace() / ".tenon");
  std::ofstream(scene.workspace() / ".tenon/config.toml") << "mode = 'auto'";
  AssistantOptions options = scene.options("ask");
  options.instructions = "Speak French.";
  scene.model->says("Un.").says("Deux.");
  Assistant(options).run("One.");
  options.resume = "";
  Assistant(options).run("Two.");
  EXPECT_EQ(scene.model->requests().back().messages.size(), 3U);
  EXPECT_TRUE(scene.model->requests().back().system.ends_with("Speak French."));
  options.reads_configuration = true;
  EXPECT_THROW(Assistant{options}, Error);
  EXPECT_THROW(Assistant({.settings = {{"mdoe", "auto"}}}), Error);
}

}  // namespace
}  // namespace tenon::test
