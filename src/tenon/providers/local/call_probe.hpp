#pragma once

#include "tenon/providers/local/engine.hpp"

namespace tenon {

/// Whether a model can use native calls. Its template must show it a sample history whole: the
/// tools, its own call and the result. It must then make one call that the server can read. Returns
/// nothing if the server fails. Throws Interrupted.
std::optional<bool> makes_native_calls(Engine& engine, std::int64_t window,
                                       const std::stop_token& stop);

}  // namespace tenon
