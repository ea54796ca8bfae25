// Turns a user's command and its arguments into a prompt. Pure.
#pragma once

#include "tenon/tools/definitions/definitions.hpp"

namespace tenon {

/// A piece of the prompt: text, or a shell command whose output belongs there.
struct PromptPiece {
  std::string text;
  bool is_command = false;
};

/// Replaces `$ARGUMENTS`, `$ARGUMENTS[N]`, `$N`, named arguments and `${FOLDER}` variables. An
/// argument stays text: it is not expanded again, and in a command it is quoted. Arguments that the
/// template does not use are added at its end.
std::vector<PromptPiece> expand_command(const Definition& command, std::string_view arguments,
                                        const fs::path& root);

}  // namespace tenon
