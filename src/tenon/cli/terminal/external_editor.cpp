#include "tenon/cli/terminal/external_editor.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tenon/cli/terminal/keyboard.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"

namespace tenon::cli {
namespace {

/// Unlike a Process, it stays in this session, so that it has the terminal.
ExitStatus run_in_foreground(std::string command) {
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::string shell = "/bin/sh";
  std::string option = "-c";
  const std::array<char*, 4> words = {shell.data(), option.data(), command.data(), nullptr};
  pid_t child = 0;
  const int error = ::posix_spawn(&child, words[0], nullptr, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "Cannot start the editor");
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return exit_status(status);
}

}  // namespace

std::string edit_in_editor(const std::string& text, const Environment& environment) {
  std::string editor = value_of(environment, "VISUAL");
  if (is_blank(editor)) editor = value_of(environment, "EDITOR");
  if (is_blank(editor)) editor = "vi";
  const TemporaryFolder folder(fs::temp_directory_path() / "tenon-tmp-");
  const fs::path file = folder.path() / "draft.md";
  write_all(create_file(file).get(), text + "\n", "Cannot write the draft");
  // Like git, it lets the shell read the variable, which may have arguments.
  const std::string program =
      editor.starts_with('/') && path_exists(editor) ? shell_quote(editor) : editor;
  const ExitStatus status = run_in_foreground("exec " + program + " " + shell_quote(file.native()));
  if (!status.ok())
    throw config_error(
        "The editor `{}` ended with {}, so the text is unchanged. $EDITOR chooses the editor.",
        editor, describe(status));
  std::string edited = make_valid_utf8(
      decode_marked(read_small_file(file, Keyboard::kMaxPasteBytes).value_or(text)));
  std::erase(edited, '\0');
  return std::string(trim(replace_all(std::move(edited), "\r\n", "\n")));
}

}  // namespace tenon::cli
