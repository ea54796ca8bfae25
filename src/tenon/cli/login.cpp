// `login`, and the same choice at a first run.
#include "tenon/app/login.hpp"

#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Takes an item's number, or its first word. Returns its index.
std::size_t pick_from(Invocation& invocation, const std::string& title,
                      const std::vector<std::string>& items) {
  std::string menu = title + "\n";
  for (std::size_t i = 0; i < items.size(); ++i)
    menu += fmt::format("{:>4}  {}\n", i + 1, items[i]);
  invocation.console.ask(menu);
  while (true) {
    const std::string reply = ascii_lower(invocation.questioner.read_text(
        fmt::format("Your choice (1-{}): ", items.size()), false, invocation.stop()));
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (reply == std::to_string(i + 1) || reply == ascii_lower(split(items[i], ' ').front()))
        matches.push_back(i);
    }
    if (matches.size() == 1) return matches.front();
  }
}

std::string pick_site(Invocation& invocation, const OfferedService& service) {
  std::vector<std::string> items;
  items.reserve(service.sites.size());
  for (const OfferedSite& site : service.sites)
    items.push_back(fmt::format("{} ({})", site.label, site.base_url));
  return service
      .sites[items.size() == 1 ? 0 : pick_from(invocation, "Where is your key from?", items)]
      .base_url;
}

/// False if the user chooses the local model.
bool ask_for_key(Invocation& invocation, Configuration& config) {
  const std::vector<OfferedService> services = offered_services(config);
  std::vector<std::string> items;
  items.reserve(services.size() + 1);
  for (const OfferedService& service : services) items.push_back(service.name);
  items.emplace_back("local (no key: a download of 2.5 GB, which then runs on this machine)");
  while (true) {
    const std::size_t chosen = pick_from(
        invocation,
        "tenon needs a model. Choose a service whose key you have, or the local model:", items);
    if (chosen == services.size()) return false;
    const std::string url = pick_site(invocation, services[chosen]);
    const std::string key = invocation.questioner.read_text(
        fmt::format("Paste the key. It is not shown, and goes only to {}: ", url), true,
        invocation.stop());
    if (key.empty()) continue;
    try {
      invocation.console.status("Checking the key");
      const std::string caveat =
          check_and_save_key(config, {services[chosen].name, url, key}, invocation.stop());
      invocation.console.note(fmt::format(
          "{} It is saved in {}, and is used if no key variable is set. `tenon login` changes it.",
          caveat.empty() ? "The key works." : caveat + "\nThe key itself was accepted.",
          saved_key_file(config.folders).string()));
      return true;
    } catch (const Error& error) {
      invocation.console.note(fmt::format("{}\nThe key was not saved.\n", error.what()));
    }
  }
}

}  // namespace

Configuration configure_with_model(Invocation& invocation) {
  Configuration config = invocation.configure(Load::everything);
  if (input_is_terminal() && !config.settings.json && is_first_run(config))
    ask_for_key(invocation, config);
  return config;
}

int login(Invocation& invocation) {
  if (!invocation.questioner.has_terminal())
    throw config_error(
        "`tenon login` needs a terminal. In a script, set the provider's key variable.");
  invocation.arguments.sources.keys = ConfigurationSources::Keys::none;
  Configuration config = invocation.configure(Load::without_mcp_servers);
  if (!ask_for_key(invocation, config) && config.saved_key) {
    try_remove(saved_key_file(config.folders));
    invocation.console.note("The saved key is deleted.");
  }
  return kExitDone;
}

}  // namespace tenon::cli
