// Serves an editor over the Agent Client Protocol. The calling thread reads requests, and each
// session has a thread of its own. tenon never asks the client to read, write or run anything.
#pragma once

#include "tenon/acp/command.hpp"

namespace tenon::acp {

/// Returns when the input has ended and so has every session. Borrows the descriptors. Throws
/// Interrupted.
void serve_editor(const ConfigurationSources& sources, const Commands& commands, int input,
                  int output, const std::stop_token& stop);

}  // namespace tenon::acp
