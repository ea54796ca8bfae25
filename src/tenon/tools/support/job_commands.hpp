// How a model starts, lists and stops jobs.
#pragma once

#include "tenon/tools/support/command.hpp"

namespace tenon {

/// Returns the result for the model, without waiting for the command.
std::string start_job(ToolEnvironment& env, const CommandCall& call, const Context& context);

/// If the shell command starts with `kill %N`, stops that job, and returns what is left to run.
std::string run_leading_kill(ToolEnvironment& env, const std::string& command,
                             const Context& context);

/// For a tool with the argument `command`. Each command has a new shell, which knows no jobs, so
/// `jobs` and `kill %N` are answered here. Borrows the env.
Tool with_job_commands(ToolEnvironment& env, Tool tool);

}  // namespace tenon
