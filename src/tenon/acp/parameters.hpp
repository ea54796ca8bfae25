// Reads the parameters of requests. All functions throw RequestError.
#pragma once

#include "tenon/app/session.hpp"

namespace tenon::acp {

/// The `cwd`, as the client spells it. It is an existing folder.
fs::path read_folder(const Json& parameters);

/// Adds the folders and the MCP servers of a request for a session to the process's own sources.
ConfigurationSources read_sources(const Json& parameters, ConfigurationSources sources);

/// The content blocks of a prompt. Each resource is attached, and named in the text where it stood.
Prompt read_prompt(const Json& blocks, const fs::path& folder);

}  // namespace tenon::acp
