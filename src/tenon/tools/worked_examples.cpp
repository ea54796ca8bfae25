#include "tenon/tools/worked_examples.hpp"

namespace tenon {
namespace {

struct WorkedStep {
  std::string tool;
  std::string arguments;
  std::string result;
};

std::vector<Message> worked(std::string task, const std::vector<WorkedStep>& steps,
                            std::string answer) {
  std::vector<Message> messages = {{Role::user, {Text{std::move(task)}}}};
  for (const WorkedStep& step : steps) {
    messages.push_back({Role::assistant, {ToolCall{"", step.tool, step.arguments}}});
    messages.push_back({Role::user, {ToolResult{"", step.result}}});
  }
  messages.push_back({Role::assistant, {Text{std::move(answer)}}});
  return messages;
}

}  // namespace

// A small model copies these closely, so each answer states what the results showed and no more.
std::vector<std::vector<Message>> worked_examples() {
  return {
      worked("Read hosts.txt.", {{"read_file", R"({"path":"hosts.txt"})", "alpha 10\nbeta 12"}},
             "hosts.txt says:\nalpha 10\nbeta 12"),
      worked("Find the places that mention retry.",
             {{"search_files", R"({"query":"retry"})", "lib/net.js:8: retry(send);"}},
             "It is in lib/net.js, line 8: retry(send);"),
      worked("Set max_users to 50.",
             {{"search_files", R"({"query":"max_users"})", "conf/app.ini:4: max_users = 10"},
              {"edit_file",
               R"({"path":"conf/app.ini","old_text":"max_users = 10","new_text":"max_users = 50"})",
               "Edited conf/app.ini in 1 place."}},
             "I changed max_users from 10 to 50 in conf/app.ini."),
      worked("Sum up build.sh in a new file NOTES.md, then show me that file.",
             {{"read_file", R"({"path":"build.sh"})", "cc -o app main.c\nstrip app"},
              {"write_file",
               R"({"path":"NOTES.md","content":"# build.sh\n\nThis script compiles the program, )"
               R"(and then removes its symbols.\n"})",
               "Created NOTES.md (3 lines)."},
              {"read_file", R"({"path":"NOTES.md"})",
               "# build.sh\n\nThis script compiles the program, and then removes its symbols."}},
             "NOTES.md now says that build.sh compiles the program and removes its symbols."),
      worked("Write twice.js with a function twice(n), then run it.",
             {{"write_file",
               R"({"path":"twice.js","content":"function twice(n) {\n  return 2 * n;\n}\n\n)"
               R"(console.log(twice(21));\n"})",
               "Created twice.js (5 lines)."},
              {"bash", R"({"command":"node twice.js"})", "42"}},
             "I wrote twice.js and ran it. It printed 42."),
      worked("What does HTTP 404 mean?", {}, "The server found nothing at that address."),
      worked("hey", {}, "Hello! What shall I work on?"),
  };
}

}  // namespace tenon
