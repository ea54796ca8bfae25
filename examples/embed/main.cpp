// A complete agent with a custom tool. Usage: embed "How many lines are in README.md?"
#include <algorithm>
#include <iostream>
#include <tenon/tenon.hpp>

struct CountArgs {
  tenon::Path path;
};

std::string count_lines(const CountArgs& args, tenon::Context& context) {
  return std::to_string(std::ranges::count(context.read(args.path.text), '\n'));
}

void show_calls(const tenon::Event& event) {
  if (const auto* started = std::get_if<tenon::CallEvent>(&event)) {
    std::cerr << "* " << started->call.name << '\n';
  }
}

int main(int argc, char** argv) try {
  tenon::Assistant assistant({
      .settings = {{"mode", "auto"}},
      .tools = {tenon::make_tool("count_lines", "Count the lines of a file.",
                                 {tenon::reads("path", &CountArgs::path)}, count_lines)},
      .on_event = show_calls,
  });
  const tenon::TaskState task = assistant.run(argc > 1 ? argv[1] : "What is in this folder?");
  std::cout << (task.error ? task.error->what() : task.answer) << '\n';
  return task.status == tenon::TaskStatus::done ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
