#include <gtest/gtest.h>

#include <fstream>

#include "tenon/providers/local/import.hpp"
#include "tenon/providers/local/saved_states.hpp"

namespace tenon::test {
namespace {

using FileNames = std::vector<std::string>;

TEST(LocalModel, TheBuildIsReadFromEachFormOfTheVersion) {
  EXPECT_EQ(llama_build_in("version: 0.7.0 (build 11669, commit Debian)"), 11669);
  EXPECT_EQ(llama_build_in("load_backend: CPU\nversion: 6800 (1a2b3c4)\nbuilt with cc"), 6800);
  EXPECT_EQ(llama_build_in("version: 1 (1a2b3c4)"), 0);
  EXPECT_EQ(llama_build_in("version: "), 0);
}

TEST(LocalModel, EachQwenGetsTheFormatThatItWasTrainedOn) {
  EXPECT_EQ(qwen_call_format("qwen35moe", "a"), "qwen3.5");
  EXPECT_EQ(qwen_call_format("qwen3moe", "Qwen3-Coder-30B"), "qwen3-coder");
  EXPECT_EQ(qwen_call_format("qwen3moe", "Qwen3-30B"), "qwen3-vl-instruct");
  EXPECT_EQ(qwen_call_format("qwen2", "qwen2.5-coder"), "qwen3-vl-instruct");
  EXPECT_EQ(qwen_call_format("llama", "qwen"), "");
}

TEST(LocalModel, ARepositorysModelIsChosenWithAllItsParts) {
  const FileNames names = {"mmproj-Q4_K_M.gguf", "a.Q4_K_S.gguf", "a-IQ4_K_M.gguf",
                           "b/a-Q4_K_M-00001-of-00002.gguf", "b/a-Q4_K_M-00002-of-00002.gguf"};
  EXPECT_EQ(choose_model_files(names, "r"), FileNames(names.begin() + 3, names.end()));
  EXPECT_EQ(choose_model_files(names, "r", "q4_k_s"), FileNames{names[1]});
  EXPECT_EQ(choose_model_files({"mmproj.gguf", "a.gguf"}, "r"), FileNames{"a.gguf"});
  EXPECT_THROW(choose_model_files(names, "r", "Q8_0"), Error);
}

TEST(SavedStates, ANewSessionTakesThePrefixAndAResumedOneItsOwnState) {
  const std::string prefix(3000, 'p');
  const std::string session = prefix + "Files: a" + std::string(2000, 's');
  const std::vector<SavedState> states = {{"session", false, "", {session}},
                                          {"prefix", true, "", {prefix}}};
  EXPECT_EQ(best_state(states, prefix + "Files: a. Hello.")->name, "prefix");
  EXPECT_EQ(best_state(states, session + "More.")->name, "session");
  EXPECT_EQ(best_state(states, session.substr(0, 4500) + "Rewound.")->name, "session");
  EXPECT_EQ(best_state(states, "Another system prompt."), nullptr);
}

TEST(SavedStates, OldSessionsGoAndThePrefixStays) {
  const TemporaryFolder folder(fs::temp_directory_path() / "tenon-states-");
  const SavedStates states(folder.path(), "a model");
  const auto add = [&](char letter, bool is_prefix, std::size_t size) {
    std::ofstream(folder.path() / "new") << "state";
    fs::resize_file(folder.path() / "new", size);
    states.add("new", size, {std::string(1000, letter)}, is_prefix);
  };
  add('A', true, 5);
  for (char letter = 'P'; letter <= 'z'; ++letter) add(letter, false, 5);
  const std::vector<SavedState> kept = states.all();
  EXPECT_EQ(kept.size(), 1 + SavedStates::kMaxOfEachKind);
  EXPECT_EQ(std::ranges::count_if(kept, &SavedState::is_prefix), 1);
  EXPECT_EQ(newest_first(folder.path()).size(), 2 * kept.size());
  EXPECT_TRUE(SavedStates(folder.path(), "another model").all().empty());
}

}  // namespace
}  // namespace tenon::test
