#include "tenon/tools/worked_examples.hpp"

#include <algorithm>

#include "tenon/core/json.hpp"

namespace tenon {
namespace {

struct WorkedStep {
  std::string tool;
  Json arguments;
  std::string result;
};

std::vector<Message> worked(std::string task, const std::vector<WorkedStep>& steps,
                            std::string answer) {
  std::vector<Message> messages = {{Role::user, {Text{std::move(task)}}}};
  for (const WorkedStep& step : steps) {
    messages.push_back({Role::assistant, {ToolCall{"", step.tool, to_text(step.arguments)}}});
    messages.push_back({Role::user, {ToolResult{"", step.result}}});
  }
  messages.push_back({Role::assistant, {Text{std::move(answer)}}});
  return messages;
}

// A small model copies these closely, so each answer states what the results showed and no more.
std::vector<std::vector<Message>> examples_in(bool chinese) {
  const auto say = [&](const char* english, const char* translated) {
    return std::string(chinese ? translated : english);
  };
  const std::string notes =
      "# build.sh\n\n" + say("This script compiles the program, and then removes its symbols.\n",
                             "这个脚本先编译程序，再去掉符号表。\n");
  return {
      worked(say("Read hosts.txt.", "读取 hosts.txt 的内容。"),
             {{"read_file", {{"path", "hosts.txt"}}, "alpha 10\nbeta 12"}},
             say("hosts.txt says:", "hosts.txt 的内容是：") + "\nalpha 10\nbeta 12"),
      worked(say("Find the places that mention retry.", "找出提到 retry 的地方。"),
             {{"search_files", {{"query", "retry"}}, "lib/net.js:8: retry(send);"}},
             say("It is in lib/net.js, line 8: ", "在 lib/net.js 第 8 行：") + "retry(send);"),
      worked(say("Set max_users to 50.", "请把 max_users 改成 50。"),
             {{"search_files", {{"query", "max_users"}}, "conf/app.ini:4: max_users = 10"},
              {"edit_file",
               {{"path", "conf/app.ini"},
                {"old_text", "max_users = 10"},
                {"new_text", "max_users = 50"}},
               "Edited conf/app.ini in 1 place."}},
             say("I changed max_users from 10 to 50 in conf/app.ini.",
                 "已把 conf/app.ini 中的 max_users 从 10 改为 50。")),
      worked(say("Sum up build.sh in a new file NOTES.md, then show me that file.",
                 "把 build.sh 的概要写进新文件 NOTES.md，再给我看看这个文件。"),
             {{"read_file", {{"path", "build.sh"}}, "cc -o app main.c\nstrip app"},
              {"write_file",
               {{"path", "NOTES.md"}, {"content", notes}},
               "Created NOTES.md (3 lines)."},
              {"read_file", {{"path", "NOTES.md"}}, notes}},
             say("NOTES.md now says that build.sh compiles the program and removes its symbols.",
                 "NOTES.md 已写好：build.sh 先编译程序，再去掉符号表。")),
      worked(
          say("Write twice.js with a function twice(n), then run it.",
              "写一个 twice.js，里面有函数 twice(n)，然后运行它。"),
          {{"write_file",
            {{"path", "twice.js"},
             {"content", "function twice(n) {\n  return 2 * n;\n}\n\nconsole.log(twice(21));\n"}},
            "Created twice.js (5 lines)."},
           {"bash", {{"command", "node twice.js"}}, "42"}},
          say("I wrote twice.js and ran it. It printed 42.", "已写好并运行 twice.js，输出是 42。")),
      worked(say("What does HTTP 404 mean?", "HTTP 404 是什么意思？"), {},
             say("The server found nothing at that address.", "表示服务器在该地址找不到内容。")),
      worked(say("hey", "早"), {}, say("Hello! What shall I work on?", "你好！需要我做什么？")),
  };
}

}  // namespace

std::vector<std::vector<Message>> worked_examples() {
  std::vector<std::vector<Message>> examples = examples_in(false);
  std::ranges::move(examples_in(true), std::back_inserter(examples));
  return examples;
}

}  // namespace tenon
