// `doctor` and `trust`.
#include <fmt/format.h>

#include "tenon/app/checkup.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

int doctor(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::everything);
  bool is_healthy = true;
  const auto report = [&](const Finding& finding) {
    constexpr std::array kLevels = {"ok", "note", "FAULT"};
    const char* level = kLevels.at(static_cast<std::size_t>(finding.level));
    is_healthy = is_healthy && finding.level != Finding::Level::fault;
    const std::string text =
        replace_all(printable(trim(finding.text)), "\n", "\n" + std::string(20, ' '));
    if (config.settings.json) {
      invocation.console.out_json(
          {{"level", ascii_lower(level)}, {"subject", finding.subject}, {"text", finding.text}});
    } else {
      invocation.console.out(fmt::format("{:<7}{:<13}{}\n", level, finding.subject, text));
    }
    invocation.console.status("Checking");
  };
  check_setup(config, report, invocation.stop());
  return is_healthy ? kExitDone : kExitFailed;
}

int trust(Invocation& invocation) {
  bool found = false;
  ConfigurationSources sources = invocation.arguments.sources;
  sources.trust = sources.skips_untrusted = false;
  sources.keys = ConfigurationSources::Keys::all;
  sources.asks_about_imports = true;
  sources.ask_trust = [&](const std::string& description) {
    invocation.console.out(description + "Trusted, until they change.\n");
    return found = true;
  };
  load_configuration(sources, Load::everything);
  if (!found) invocation.console.out("There are no untrusted settings here.\n");
  return kExitDone;
}

}  // namespace tenon::cli
