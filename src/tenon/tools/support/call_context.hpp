#pragma once

#include "tenon/core/interceptor.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Gives each call `Context::read` and `Context::write`, and gives each sub-agent its own record of
/// the files that it has seen. Borrows `env`.
Interceptor context_interceptor(ToolEnvironment& env);

}  // namespace tenon
