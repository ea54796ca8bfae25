
#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

int list_sessions(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  Json listing = Json::array();
  for_each_recording(config, invocation.quiet_frontend().emit, [&](const Recording& recording) {
    throw_if_stopped(invocation.stop());
    const std::vector<RecordedTask>& tasks = recording.tasks;
    const RecordedTask none{{"", TaskStatus::interrupted}};
    const RecordedTask& first = tasks.empty() ? none : tasks.front();
    const RecordedTask& last = tasks.empty() ? none : tasks.back();
    listing.push_back({{"id", recording.id},
                       {"started", first.started},
                       {"goal", first.state.goal},
                       {"tasks", tasks.size()},
                       {"model", last.model},
                       {"status", name_of(last.state.status)}});
    if (!config.settings.json) invocation.console.out(session_line(recording));
  });
  if (config.settings.json) invocation.console.out_json(listing);
  if (!config.settings.json && listing.empty())
    invocation.console.note("This workspace has no session yet.");
  return kExitDone;
}

}  // namespace tenon::cli
