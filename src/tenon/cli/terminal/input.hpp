// What the user types or pipes in.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/app/frontend.hpp"
#include "tenon/cli/terminal/console.hpp"

namespace tenon::cli {

inline constexpr std::size_t kMaxInputBytes = 64'000'000;

inline constexpr int kStandardInput = 0;
inline constexpr int kStandardOutput = 1;

bool input_is_terminal();

/// Opens /dev/null for each closed standard stream. Otherwise the next file that is opened would
/// take the stream's place, and get its output.
void occupy_standard_streams();

/// A line without its end; nothing at the end of the input. Throws Interrupted.
std::optional<std::string> read_line(int fd, const std::stop_token& stop);

/// All the bytes of standard input. Says so if it has to wait. Throws Error or Interrupted.
std::string read_standard_input(Console& console, const std::stop_token& stop);

/// What can be answered to a question.
std::string choices_for(const Question& question);

/// The tool and its file, to stand below a diff or a long preview; else "".
std::string subject_of(const Question& question);

/// Any reply except yes, no, always and `p` is passed to the model.
Answer answer_in(std::string_view reply);

/// Asks the person at the terminal. Borrows the console. Members throw Interrupted. Not
/// thread-safe.
class Questioner {
 public:
  explicit Questioner(Console& console);

  /// Standard input is a terminal, or it is piped while the messages go to one.
  bool has_terminal() const { return static_cast<bool>(terminal_); }

  bool confirm(const std::string& question, const std::stop_token& stop);
  Answer ask(const Question& question, const std::stop_token& stop);

  std::string reply_to(const std::string& question, const std::stop_token& stop);
  /// Returns a trimmed line. The end of the input counts as an interruption.
  std::string read_text(const std::string& prompt, bool is_secret, const std::stop_token& stop);

 private:
  Console& console_;
  Fd terminal_;
};

}  // namespace tenon::cli
