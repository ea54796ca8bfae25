#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int trust(Invocation& invocation) {
  bool found = false;
  ConfigurationSources sources = invocation.arguments.sources;
  sources.trust = false;
  sources.ask_trust = [&](const std::string& description) {
    invocation.console.out(description + "Trusted, until they change.\n");
    return found = true;
  };
  load_configuration(sources, Load::everything);
  if (!found) invocation.console.out("There are no settings here that are not trusted already.\n");
  return kExitDone;
}

}  // namespace tenon::cli
