// How a conversation reads from the user and writes to them.
#pragma once

#include <memory>

#include "tenon/cli/invocation.hpp"
#include "tenon/cli/terminal/line_editor.hpp"

namespace tenon::cli {

/// Borrows the invocation. Used by the main thread.
class ConversationUi {
 public:
  enum class Tone { plain, dim, error, diff };

  virtual ~ConversationUi() = default;

  /// Borrows from this.
  virtual Frontend frontend() = 0;

  /// Nothing at the end of the input. Throws Interrupted.
  virtual std::optional<std::string> read_prompt() = 0;

  /// Asks a question that ends in "(y/N)". Only if the front end can confirm. Throws Interrupted.
  virtual std::string reply_to(const std::string& question) = 0;

  /// Whole lines.
  virtual void say(std::string_view text, Tone tone) = 0;

  /// Whether tenon is working, rather than waiting for a prompt.
  virtual void set_busy(bool is_busy) = 0;
};

/// For a pipe, a dumb terminal or `--json`: a line at a time, with no control sequences.
std::unique_ptr<ConversationUi> plain_ui(Invocation& invocation);

/// Takes control of the terminal, and restores it on destruction.
std::unique_ptr<ConversationUi> terminal_ui(Invocation& invocation, const Configuration& config,
                                            Completer complete);

}  // namespace tenon::cli
