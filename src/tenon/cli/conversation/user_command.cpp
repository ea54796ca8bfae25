
#include "tenon/cli/conversation/commands.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/plain_output.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/process.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon::cli {

void run_user_command(const Conversation& conversation, const std::string& command) {
  constexpr std::size_t kLongestLine = 20'000;
  constexpr std::size_t kKeptBytes = 200'000;
  if (is_blank(command)) throw config_error("Write a shell command after the !.");
  const Environment& environment = conversation.invocation.arguments.sources.environment;
  const std::string shell = value_of(environment, "SHELL");
  const Fd folder = Workspace(conversation.session.status().workspace).open_folder({"."});
  const Pipe output = make_pipe();
  Process process({{shell.empty() ? "/bin/sh" : shell, "-c", command},
                   environment,
                   folder.get(),
                   {-1, output.write.get(), output.write.get()}});
  std::string pending;
  PlainOutput plain;
  std::string kept;
  const auto say = [&](std::size_t size) {
    if (size > 0) conversation.ui.say(pending.substr(0, size), Tone::plain);
    pending.erase(0, size);
  };
  pump_output(output.read.get(), process.exit_fd(), kNever, conversation.invocation.stop(),
              [&](std::string_view bytes) {
                pending += bytes;
                kept += plain.add(bytes);
                if (kept.size() > 2 * kKeptBytes) kept = keep_ends(kept, kKeptBytes, "\n");
                say(pending.rfind('\n') + 1);
                if (pending.size() > kLongestLine) say(head_bytes(pending, kLongestLine).size());
                return true;
              });
  say(pending.size());
  const ExitStatus status = process.wait();
  conversation.session.tell_of_command(command, kept + plain.finish(), describe(status));
  if (!status.ok()) conversation.ui.say("It ended with " + describe(status) + ".", Tone::error);
}

}  // namespace tenon::cli
