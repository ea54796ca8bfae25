// tenon behind a C function, for any language that can load a shared library.
#include <tenon/tenon.hpp>

/// Does one task in the current folder, and passes the answer or the error to `report`. `helper` is
/// the path of the program `tenon`, or "" for the one on PATH. Returns 0 if the task is done.
extern "C" int run_task(const char* helper, const char* prompt, void (*report)(const char*)) {
  try {
    tenon::Assistant assistant({.settings = {{"mode", "auto"}}, .helper = helper});
    const tenon::TaskState task = assistant.run(prompt);
    report(task.error ? task.error->what() : task.answer.c_str());
    return task.status == tenon::TaskStatus::done ? 0 : 1;
  } catch (const std::exception& error) {
    report(error.what());
    return 2;
  }
}
