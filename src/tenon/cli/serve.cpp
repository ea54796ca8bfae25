#include <fmt/format.h>

#include "tenon/app/local_server.hpp"
#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int serve(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  const auto announce = [&](const LocalServer& server) {
    invocation.console.note(
        server.is_ours
            ? fmt::format("Serving, with a window of {} tokens. Ctrl-C stops it.", server.window)
            : "Another `tenon serve` already keeps this model loaded.");
    invocation.console.out(
        fmt::format("LLM_BASE_URL={}\nLLM_MODEL_ID={}\n", server.url, server.model));
  };
  serve_local_model(config, invocation.quiet_frontend(), announce, invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
