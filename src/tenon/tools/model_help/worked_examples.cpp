#include "tenon/core/json.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon {
namespace {

struct WorkedStep {
  std::string tool;
  Json arguments;
  std::string result;
};

Messages worked(const std::string& files, const std::string& task,
                const std::vector<WorkedStep>& steps, std::string answer) {
  Messages messages = {{Role::user, {Text{"Files: " + files}, Text{task}}}};
  for (const WorkedStep& step : steps) {
    messages.push_back({Role::assistant, {ToolCall{"", step.tool, to_text(step.arguments)}}});
    messages.push_back({Role::user, {ToolResult{"", step.result}}});
  }
  messages.push_back({Role::assistant, {Text{std::move(answer)}}});
  return messages;
}

WorkedStep reading(const std::string& path, const std::string& content) {
  return {"read_file", {{"path", path}}, content};
}

WorkedStep editing(const std::string& path, const char* old_text, const char* new_text) {
  return {"edit_file",
          {{"path", path}, {"old_text", old_text}, {"new_text", new_text}},
          "Edited " + path + " in 1 place."};
}

WorkedStep renaming(const std::string& path, const std::string& places) {
  return {"edit_file",
          {{"path", path}, {"old_text", "conn"}, {"new_text", "link"}, {"replace_all", true}},
          "Edited " + path + " in " + places + "."};
}

WorkedStep searching(const char* query, const char* matches) {
  return {"search_files", {{"query", query}}, matches};
}

WorkedStep running(const char* command, const char* output) {
  return {"bash", {{"command", command}}, output};
}

WorkedStep writing(const std::string& path, const char* content) {
  return {"write_file", {{"path", path}, {"content", content}}, "Created " + path + "."};
}

}  // namespace

// A small model copies these closely, the last ones most. So each looks before it changes anything,
// and its answer states what the results showed and no more.
std::vector<Messages> worked_examples() {
  const char* const files = "conf/app.ini, lib/db.js, lib/net.js";
  const WorkedStep read_settings = reading("conf/app.ini", "log = on\nmax_users = 10");
  const WorkedStep stop_logging = editing("conf/app.ini", "log = on", "log = off");
  const char* const notes =
      "# build.sh\n\nIt compiles the program, and then removes its symbols.\n";
  return {
      worked("a.txt", "hey", {}, "Hello! What shall I work on?"),
      worked("a.txt", "What does HTTP 404 mean?", {}, "The server found nothing there."),
      worked("build.sh, main.c", "Sum up build.sh in NOTES.md, then show me that file.",
             {reading("build.sh", "cc -o app main.c\nstrip app"), writing("NOTES.md", notes),
              reading("NOTES.md", notes)},
             std::string("NOTES.md says:\n") + notes),
      worked("none", "Write twice.js with a function twice(n), then run it.",
             {writing("twice.js",
                      "function twice(n) {\n  return 2 * n;\n}\n\nconsole.log(twice(21));\n"),
              running("node twice.js", "42")},
             "I wrote twice.js and ran it. It printed 42."),
      worked("age.py, test_age.py", "The tests fail. Find the cause and fix it.",
             {running("python3 test_age.py",
                      "Error: The command ended with exit code 1.\nFile \"test_age.py\", line 3\n"
                      "assert is_adult(18)\nAssertionError"),
              reading("age.py", "def is_adult(age):\n    return age > 18\n"),
              editing("age.py", "    return age > 18", "    return age >= 18"),
              running("python3 test_age.py", "passed")},
             "I fixed the comparison in age.py. The test passes."),
      worked(files, "Where is retry mentioned?", {searching("retry", "lib/net.js:8: retry(send);")},
             "In lib/net.js, line 8."),
      worked(
          files, "Rename conn to link.",
          {searching(
               "conn",
               "lib/db.js:1: let conn;\nlib/db.js:7: return conn;\nlib/net.js:2: db.conn.open();"),
           renaming("lib/db.js", "2 places"), renaming("lib/net.js", "1 place")},
          "I renamed conn to link in lib/db.js and lib/net.js."),
      worked(files, "Turn logging off in conf/app.ini.", {read_settings, stop_logging},
             "I set log = off in conf/app.ini."),
      worked(files, "How many users does the app allow?", {read_settings},
             "10 users (max_users in conf/app.ini)."),

      worked("a.txt", "早", {}, "你好！需要我做什么？"),
      worked(files, "哪里提到了重试？", {searching("重试", "lib/net.js:8: // 失败后重试")},
             "在 lib/net.js 第 8 行。"),
      worked(files, "请关闭日志。", {read_settings, stop_logging},
             "已在 conf/app.ini 中设置 log = off。"),
      worked(files, "最多允许多少用户？", {read_settings},
             "10 个（conf/app.ini 中的 max_users）。"),
  };
}

}  // namespace tenon
