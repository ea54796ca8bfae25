#include "tenon/tools/claude/hook_process.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/linked_stop.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/error_tail.hpp"

namespace tenon::claude {
namespace {

class HookProcess {
 public:
  HookProcess(const HookCommand& hook, const SessionFacts& session, ToolEnvironment& env,
              const std::string& request, const std::stop_token& stop)
      : hook_(hook),
        session_(session),
        env_(env),
        input_(memory_file(request)),
        max_bytes_(kMaxOutputBytes + 2 * request.size()),
        users_stop_(stop),
        stop_(stop) {}

  HookProcessResult run(const Environment& users_environment) {
    CommandEnd end{CommandEnd::Kind::lost};
    try {
      end = hook_.is_confined ? run_confined() : run_unconfined(users_environment);
    } catch (const Interrupted&) {
      throw_if_stopped(users_stop_);
    }
    std::string errors = errors_.finish();
    if (stop_.token().stop_requested() && !users_stop_.stop_requested())
      throw tool_error("It printed more than {}, and was killed.", human_size(max_bytes_));
    if (end.kind == CommandEnd::Kind::timed_out)
      throw tool_error("It timed out after {} s, and was killed.", hook_.seconds);
    if (end.kind != CommandEnd::Kind::exited)
      throw ToolError("Its sandbox was stopped. " + make_valid_utf8(tail_bytes(output_, 500)));
    if (!end.status.ok() && end.status.code != 2 && hook_.is_confined)
      errors += sandbox_advice(errors);
    return {end.status, make_valid_utf8(output_), std::move(errors)};
  }

 private:
  /// Besides twice the size of its input, which a hook may print again.
  static constexpr std::size_t kMaxOutputBytes = 4'000'000;

  std::string sandbox_advice(std::string_view errors) const {
    const std::initializer_list<std::string_view> signs = {"Read-only file system",
                                                           "Permission denied",
                                                           "resolve",
                                                           "unreachable",
                                                           "Connection refused",
                                                           "D-Bus",
                                                           "DISPLAY",
                                                           "/dev/tty"};
    const bool is_about_home = contains(errors, "/home/.") && contains(errors, "No such file");
    if (!is_about_home &&
        std::ranges::none_of(signs, [&](auto sign) { return contains(errors, sign); }))
      return "";
    if (session_.permission_mode == "plan" && contains(errors, *signs.begin()))
      return " (In this mode, hooks can't change the workspace.)";
    return fmt::format(
        R"( (Hooks run in the sandbox. One that needs more belongs in {}, with "sandbox": false.))",
        (env_.folders.tenon / "hooks.json").string());
  }

  Environment variables() const {
    return {{"CLAUDE_PROJECT_DIR", hook_.file.project},
            {"TENON_PROJECT_DIR", hook_.file.project},
            {"CLAUDE_ENV_FILE", "/dev/null"}};
  }

  std::vector<std::string> argv() const {
    std::vector<std::string> words = {env_.sandbox.find_own_program("bash").value_or("/bin/sh"),
                                      "-c"};
    if (!hook_.arguments) return words.push_back(hook_.command), words;
    // The shell only finds the program. It does not read the words.
    words.insert(words.end(), {R"(exec "$0" "$@")", hook_.command});
    std::ranges::copy(*hook_.arguments, std::back_inserter(words));
    for (std::string& word : words) {
      for (const auto& [name, value] : variables())
        word = replace_all(std::move(word), fmt::format("${{{}}}", name), value);
    }
    return words;
  }

  /// A path that a command could have turned into a link is left out.
  std::vector<fs::path> readable() const {
    std::vector<fs::path> paths = hook_.files.scripts;
    for (const auto* more : {&hook_.files.folders, &hook_.files.data})
      paths.insert(paths.end(), more->begin(), more->end());
    std::erase_if(paths, [&](const fs::path& path) { return env_.areas.is_exposed(path); });
    if (!session_.transcript.empty()) paths.push_back(session_.transcript);
    return paths;
  }

  Deadline deadline() const {
    return Clock::now() +
           duration_cast<Clock::duration>(std::chrono::duration<double>(hook_.seconds));
  }

  OutputSink sink() {
    return [this](std::string_view bytes) {
      if (output_.size() <= max_bytes_) output_ += bytes;
      if (output_.size() > max_bytes_) stop_.request_stop();
      return true;
    };
  }

  CommandEnd run_confined() {
    return env_.sandbox.run_program({argv(), env_.areas.for_reading(hook_.file.project.native())},
                                    {true, readable(), variables(), input_.get(), errors_.fd()},
                                    deadline(), stop_.token(), sink());
  }

  /// What it leaves in the background goes on, as a sound or a notification should.
  CommandEnd run_unconfined(Environment environment) {
    for (const auto& [name, value] : variables()) environment[name] = value;
    const Fd folder = env_.workspace.open_folder({"."});
    const Pipe output = make_pipe();
    Process process(
        {argv(), environment, folder.get(), {input_.get(), output.write.get(), errors_.fd()}});
    if (pump_output(output.read.get(), process.exit_fd(), deadline(), stop_.token(), sink()) ==
        PumpEnd::timed_out)
      return {CommandEnd::Kind::timed_out};
    return {CommandEnd::Kind::exited, process.wait()};
  }

  const HookCommand& hook_;
  const SessionFacts& session_;
  ToolEnvironment& env_;
  Fd input_;
  std::size_t max_bytes_;
  std::stop_token users_stop_;
  LinkedStop stop_;  ///< Also stopped by too much output.
  std::string output_;
  ErrorTail errors_{100'000, [this](std::size_t total) {
                      if (total > max_bytes_) stop_.request_stop();
                    }};
};

}  // namespace

HookOutput run_hook_command(const HookCommand& hook, const HookInput& input,
                            const SessionFacts& session, ToolEnvironment& env,
                            const Environment& users_environment) {
  const std::string request = to_text(hook_request(input, session)) + "\n";
  const HookOutput output = read_hook_result(
      input, HookProcess(hook, session, env, request, input.stop).run(users_environment));
  return hook.only_watches ? HookOutput{.message = output.message} : output;
}

}  // namespace tenon::claude
