#include <fmt/format.h>

#include "tenon/app/stored_state.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

int gc(Invocation& invocation) {
  invocation.arguments.sources.flags["workspace"] = {{"/"},
                                                     "gc"};  // The current folder may be gone.
  const Configuration config = invocation.configure(Load::location);
  const Settings& settings = config.settings;
  Console& console = invocation.console;
  Json listing = Json::array();
  std::string text;
  std::size_t total = 0;
  std::size_t gone = 0;
  for (const StoredWorkspace& one : stored_workspaces(config, invocation.stop())) {
    listing.push_back({{"workspace", one.path},
                       {"status", one.status},
                       {"sessions", one.sessions},
                       {"bytes", one.bytes},
                       {"last_used", one.last_used}});
    text += fmt::format("{:>10}  {:<12}  {:<16}  {:<7}  {}\n", human_size(one.bytes),
                        count_of(one.sessions, "session"), time_of_day(one.last_used), one.status,
                        one_line(printable(one.path), 4096));
    total += one.bytes;
    gone += one.status == "gone" ? one.bytes : 0;
  }
  text += fmt::format("Total: {} (limit: {}). Workspaces that are gone use {}.\n",
                      human_size(total), human_size(settings.max_state_bytes), human_size(gone));
  settings.json ? console.out_json(listing) : console.out(text);
  const bool has_garbage = gone > 0 || total > settings.max_state_bytes;
  const bool can_ask = invocation.questioner.has_terminal();
  const std::string question =
      total - gone > settings.max_state_bytes
          ? "Delete their data, and then the oldest undo history and sessions, down to the limit?"
          : "Delete their sessions and undo data?";
  if (settings.yes ||
      (can_ask && (!has_garbage || invocation.questioner.confirm(question, invocation.stop())))) {
    console.note(fmt::format("Freed {}.", human_size(collect_garbage(config, invocation.stop()))));
  } else if (has_garbage && !can_ask) {
    console.note("Nothing was deleted. `tenon gc --yes` frees it.");
  }
  return kExitDone;
}

}  // namespace tenon::cli
