#include "tenon/cli/terminal/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "tenon/cli/printable.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

void require_input_size(const std::string& input) {
  if (input.size() <= kMaxInputBytes) return;
  throw config_error("The input is larger than {}. Put it in a file in the workspace instead.",
                     human_size(kMaxInputBytes));
}

Fd open_terminal(const Console& console) {
  if (input_is_terminal()) return Fd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  return console.err_is_terminal() ? Fd(::open("/dev/tty", O_RDWR | O_CLOEXEC)) : Fd();
}

}  // namespace

bool input_is_terminal() { return ::isatty(STDIN_FILENO) == 1; }

void occupy_standard_streams() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

std::optional<std::string> read_line(int fd, const std::stop_token& stop) {
  std::string line;
  // A byte at a time, so that nothing meant for a later reader is taken.
  for (char byte = 0; wait_readable({fd}, kNever, stop) && ::read(fd, &byte, 1) == 1;) {
    if (byte == '\n') return line;
    require_input_size(line += byte);
  }
  return line.empty() ? std::nullopt : std::optional(line);
}

std::string read_standard_input(Console& console, const std::stop_token& stop) {
  constexpr std::chrono::seconds kUnremarkedSilence{2};
  constexpr std::chrono::minutes kMaxSilence{30};
  std::string bytes;
  std::array<char, 65536> buffer;
  for (bool has_told = false;;) {
    if (wait_readable({STDIN_FILENO}, Clock::now() + (has_told ? kMaxSilence : kUnremarkedSilence),
                      stop)) {
      const std::size_t size = read_some(STDIN_FILENO, buffer, "Cannot read standard input");
      if (size == 0) return bytes;
      require_input_size(bytes.append(buffer.data(), size));
    } else if (std::exchange(has_told, true)) {
      throw config_error(
          "Standard input stayed silent for {} minutes. Close it, or add </dev/null.",
          kMaxSilence.count());
    } else {
      console.note(
          "tenon: Waiting for the end of standard input. If there is no input for tenon, close it, "
          "or add </dev/null to the command.");
    }
  }
}

std::string choices_for(const Question& question) {
  const std::string always =
      question.always.empty()
          ? ""
          : fmt::format(" a: always allow {} in this session.", question.always);
  const std::string lasting =
      question.lasting.empty()
          ? ""
          : fmt::format("\np: allow {} in this workspace from now on.", question.lasting);
  return fmt::format("y: yes. n: no.{}{}{}Or say what to do instead.", always, lasting,
                     lasting.empty() ? " " : "\n");
}

std::string subject_of(const Question& question) {
  constexpr std::size_t kShortPreview = 4;
  const bool is_needed =
      question.kind == ActionKind::edit || split_lines(question.preview).size() > kShortPreview;
  return is_needed && !question.title.empty() ? question.tool + " " + one_line(question.title, 300)
                                              : "";
}

Answer answer_in(std::string_view reply) {
  const std::string word = ascii_lower(trim(reply));
  if (word == "y" || word == "yes") return {Answer::yes};
  if (word == "a" || word == "always") return {Answer::always};
  if (word == "p") return {Answer::permanently};
  return {Answer::no, word == "n" || word == "no" ? "" : make_valid_utf8(trim(reply))};
}

Questioner::Questioner(Console& console) : console_(console), terminal_(open_terminal(console)) {}

bool Questioner::confirm(const std::string& question, const std::stop_token& stop) {
  return answer_in(reply_to(question, stop)).choice == Answer::yes;
}

Answer Questioner::ask(const Question& question, const std::stop_token& stop) {
  std::string text = question.preview;
  if (!text.ends_with('\n')) text += "\n";
  if (!question.caution.empty()) text += question.caution + "\n";
  if (!subject_of(question).empty()) text += subject_of(question) + "\n";
  return answer_in(
      reply_to(fmt::format("{}{}\nAllow {}?", text, choices_for(question), question.tool), stop));
}

std::string Questioner::reply_to(const std::string& question, const std::stop_token& stop) {
  ::tcflush(terminal_.get(), TCIFLUSH);  // What was typed before the question does not answer it.
  console_.end_line();
  console_.ask(question + " (y/N) ");
  const std::optional<std::string> line = read_line(terminal_.get(), stop);
  if (line) console_.line_was_entered();
  return line.value_or("");
}

std::string Questioner::read_text(const std::string& prompt, bool is_secret,
                                  const std::stop_token& stop) {
  termios usual{};
  ::tcgetattr(terminal_.get(), &usual);
  termios quiet = usual;
  if (is_secret) quiet.c_lflag = (quiet.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
  ::tcsetattr(terminal_.get(), TCSAFLUSH, &quiet);
  const ScopeExit restore([&] { ::tcsetattr(terminal_.get(), TCSAFLUSH, &usual); });
  console_.ask(prompt);
  const std::optional<std::string> line = read_line(terminal_.get(), stop);
  if (!line) throw Interrupted();
  console_.line_was_entered();
  return std::string(trim(*line));
}

}  // namespace tenon::cli
