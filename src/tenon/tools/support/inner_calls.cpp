#include "tenon/tools/support/inner_calls.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "tenon/core/tool_source.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {
namespace {

/// Stops a token at a deadline, which moves later by the time that questions take meanwhile.
class InnerCallTimer {
 public:
  InnerCallTimer(Deadline deadline, const PausedTime& questions)
      : deadline_(deadline), questions_(questions), paused_before_(questions.total()) {}

  Deadline deadline() const { return deadline_ + (questions_.total() - paused_before_); }
  std::stop_token token() const { return expiry_.get_token(); }

 private:
  void watch(const std::stop_token& ended) {
    std::mutex mutex;
    std::condition_variable_any sleeper;
    std::unique_lock lock(mutex);
    while (Clock::now() < deadline()) {
      sleeper.wait_until(lock, ended, deadline() + std::chrono::milliseconds(10),
                         [] { return false; });
      if (ended.stop_requested()) return;
    }
    expiry_.request_stop();
  }

  Deadline deadline_;
  const PausedTime& questions_;
  Clock::duration paused_before_;
  std::stop_source expiry_;
  std::jthread watcher_{[this](const std::stop_token& ended) { watch(ended); }};
};

ChannelReply reply_with(ToolResult result) {
  if (result.outcome != Outcome::executed) return {false, "", std::move(result.content)};
  std::string message =
      result.facts.cut ? "tenon: This is not all. The call's own limit was reached." : "";
  if (result.facts.replaced) message = "tenon: A hook has replaced this result.";
  if (!result.images.empty()) message = "tenon: Images are not passed to another tool.";
  return {true, std::move(result.content), std::move(message)};
}

}  // namespace

CallHandler inner_call_handler(const ToolEnvironment& env, const Context& context) {
  if (!context.call_with_text) return {};
  return [&env, &context](const ChannelRequest& request, Deadline& deadline) {
    const InnerCallTimer timer(deadline, env.question_time);
    ToolResult result = context.call_with_text(request.tool, request.arguments, timer.token());
    throw_if_stopped(context.stop);
    deadline = timer.deadline();
    return reply_with(std::move(result));
  };
}

bool may_call_others(const Tool& tool) {
  return kind_of_source(tool.source) == SourceKind::user_file ||
         std::ranges::count(kCommandTools, tool.spec.name) > 0;
}

std::string composition_hint(const Registry& registry) {
  const auto is_added = [](const Tool& tool) {
    return kind_of_source(tool.source) == SourceKind::mcp_server ||
           kind_of_source(tool.source) == SourceKind::user_file;
  };
  if (registry.find("bash") == nullptr || std::ranges::none_of(registry.tools(), is_added))
    return "";
  return "In a bash command, `tenon call TOOL JSON` runs any tool and prints its whole result (`-` "
         "reads the JSON from a pipe; paths start at the workspace), so large data can pass "
         "between tools without you reading "
         "it.\n\n";
}

}  // namespace tenon
