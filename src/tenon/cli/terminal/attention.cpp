#include "tenon/cli/terminal/attention.hpp"

#include <fmt/format.h>

#include "tenon/cli/printable.hpp"
#include "tenon/cli/terminal/screen.hpp"

namespace tenon::cli {
namespace {

/// Other terminals give OSC 9 another meaning.
bool shows_notifications(const Environment& environment) {
  const std::string program = value_of(environment, "TERM_PROGRAM");
  const std::string type = value_of(environment, "TERM");
  return program == "iTerm.app" || program == "WezTerm" || program == "ghostty" ||
         type == "xterm-kitty" || type == "xterm-ghostty";
}

}  // namespace

Attention::Attention(const Configuration& config)
    : folder_(printable(one_line(config.settings.workspace.filename().string(), 60))),
      rings_(config.settings.bell),
      has_notifications_(shows_notifications(config.environment)) {}

std::string Attention::message(std::string_view state) const {
  return fmt::format("tenon: {} · {}", state, folder_);
}

void Attention::set_title(std::string_view state) const {
  write_to_terminal(fmt::format("\x1b]2;{}\x1b\\", message(state)));
}

void Attention::call(std::string_view state) const {
  if (rings_)
    write_to_terminal(has_notifications_ ? fmt::format("\x1b]9;{}\x1b\\\a", message(state)) : "\a");
}

}  // namespace tenon::cli
