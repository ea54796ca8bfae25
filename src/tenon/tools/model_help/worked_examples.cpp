#include "tenon/core/json.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon {
namespace {

struct WorkedStep {
  std::string tool;
  Json arguments;
  std::string result;
};

Messages worked(const std::string& task, const std::vector<WorkedStep>& steps, std::string answer) {
  Messages messages = {
      {Role::user, {Text{"Files: lib/clock.py, lib/text.py, menu.txt\n"}, Text{task}}}};
  for (const WorkedStep& step : steps) {
    messages.push_back({Role::assistant, {ToolCall{"", step.tool, to_text(step.arguments)}}});
    messages.push_back({Role::user, {ToolResult{"", step.result}}});
  }
  messages.push_back({Role::assistant, {Text{std::move(answer)}}});
  return messages;
}

WorkedStep rewording(const std::string& path) {
  return {"edit_file",
          {{"path", path}, {"old_text", "soup"}, {"new_text", "stew"}, {"replace_all", true}},
          "Edited " + path + " in 1 place."};
}

}  // namespace

// Each looks before it acts, and its answer states what the results showed and no more.
std::vector<Messages> worked_examples() {
  const WorkedStep read_menu = {"read_file", {{"path", "menu.txt"}}, "soup 4\nrice 2"};
  return {
      worked("lib/clock.py shows 24:00 at midnight.",
             {{"read_file",
               {{"path", "lib/clock.py"}},
               "def next_hour(hour):\n    \"\"\"The hour that follows, from 0 to 23.\"\"\"\n    "
               "return hour + 1"},
              {"write_file",
               {{"path", "lib/clock.py"},
                {"reasoning",
                 "After 23 it should give 0. The line `return hour + 1` gives 24, since it never "
                 "wraps around. It must take the remainder by 24."},
                {"content", "def next_hour(hour):\n    return (hour + 1) % 24\n"}},
               "Replaced next_hour in lib/clock.py."}},
             "I changed next_hour, so that it wraps around."),
      worked("We say stew now, not soup.",
             {{"search_files",
               {{"query", "soup"}},
               "lib/text.py:2: DISH = \"soup\"\nmenu.txt:1: soup 4"},
              rewording("lib/text.py"),
              rewording("menu.txt")},
             "I changed soup to stew in lib/text.py and menu.txt."),
      worked("米饭涨到 3 了。",
             {read_menu,
              {"edit_file",
               {{"path", "menu.txt"}, {"old_text", "rice 2"}, {"new_text", "rice 3"}},
               "Edited menu.txt in 1 place."}},
             "已把 menu.txt 里米饭的价格改为 3。"),
  };
}

}  // namespace tenon
