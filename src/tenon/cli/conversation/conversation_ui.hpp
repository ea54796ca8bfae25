// How a conversation reads from the user and writes to them.
#pragma once

#include <memory>

#include "tenon/app/session.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/terminal/code_lines.hpp"
#include "tenon/cli/terminal/completion.hpp"
#include "tenon/cli/terminal/picker.hpp"
#include "tenon/cli/undo_dialog.hpp"

namespace tenon::cli {

/// Borrows the invocation. Used by the main thread. The members with an empty body need a capable
/// terminal.
class ConversationUi {
 public:
  enum class Tone { plain, dim, error, diff, markdown };

  virtual ~ConversationUi() = default;

  /// Borrows from this.
  virtual Frontend frontend() = 0;

  /// Nothing at the end of the input. Throws Interrupted.
  virtual std::optional<std::string> read_prompt() = 0;

  /// Asks a question that ends in "(y/N)". Only if the front end can confirm. Throws Interrupted.
  virtual std::string reply_to(const std::string& question) = 0;

  /// Empty if nobody can be asked. Borrows from this.
  virtual UndoConfirmation undo_confirmation() {
    if (!frontend().confirm) return {};
    return [this](const UndoPlan& plan) {
      return ask_about(plan, std::bind_front(&ConversationUi::reply_to, this));
    };
  }

  /// As `edit_in_editor`.
  virtual std::string edit(const std::string& text) = 0;

  /// Whole lines.
  virtual void say(std::string_view text, Tone tone) = 0;

  /// The next prompt starts with this text.
  virtual void offer_draft(const std::string& text) = 0;

  /// As if the user had entered it, to be read when the task has ended.
  virtual void queue(const std::string& line) = 0;

  /// Whether tenon is working, rather than waiting for a prompt.
  virtual void set_busy(bool /*is_busy*/) {}

  /// Keeps the mode, the context and the cost in view.
  virtual void set_status(const SessionStatus& /*status*/) {}

  /// The mode that the user has chosen with a key since the last call.
  virtual std::optional<Mode> take_mode() { return std::nullopt; }

  virtual bool can_pick() const { return false; }
  /// As `cli::pick`.
  virtual std::optional<std::size_t> pick(const std::string& /*title*/,
                                          const std::vector<Choice>& /*choices*/) {
    return std::nullopt;
  }
};

/// For a pipe, a dumb terminal or `--json`: a line at a time, with no control sequences.
std::unique_ptr<ConversationUi> plain_ui(Invocation& invocation, const Configuration& config);

/// What the terminal needs from a session.
struct TerminalSources {
  Completer complete;
  Completer complete_at_work;  ///< It is called on another thread.
  Highlighter highlight;
};

/// Takes control of the terminal, and restores it on destruction.
std::unique_ptr<ConversationUi> terminal_ui(Invocation& invocation, const Configuration& config,
                                            TerminalSources sources);

}  // namespace tenon::cli
