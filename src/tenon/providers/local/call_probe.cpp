#include "tenon/providers/local/call_probe.hpp"

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr const char* kProbeDescription = "Read one of the user's notes.";
constexpr const char* kProbeArgument = "shopping-list";
constexpr const char* kProbeResult = "eggs and rice";

bool shows_history(Engine& engine, Request request, const std::stop_token& stop) {
  const ToolCall call{"call00001", request.tools.front().name,
                      to_text({{"title", kProbeArgument}})};
  request.messages.push_back({Role::assistant, {call}});
  request.messages.push_back({Role::user, {ToolResult{call.id, kProbeResult}}});
  try {
    const std::string prompt = engine.render(request, stop);
    return contains(prompt, "Read one of the user") && contains(prompt, kProbeArgument) &&
           contains(prompt, kProbeResult);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::network) throw;
    return false;  // The template refuses tools.
  }
}

}  // namespace

std::optional<bool> makes_native_calls(Engine& engine, std::int64_t window,
                                       const std::stop_token& stop) {
  const std::vector<ToolSpec> tools = {
      {"read_note", kProbeDescription,
       parse_json(
           R"({"type":"object","properties":{"title":{"type":"string"}},"required":["title"]})")}};
  const Request request{.system = "Use the tools.",
                        .messages = {{Role::user, {Text{"Read my note with the title travel."}}}},
                        .tools = tools,
                        .max_output_tokens = 200};
  try {
    if (!shows_history(engine, request, stop)) return false;
    const Endpoint endpoint{
        .base_url = "", .model = "", .quirks = {.temperature = 0, .max_silence = kMaxLocalSilence}};
    const Reply reply = engine.connect(endpoint, window, std::make_shared<Redactor>())
                            ->complete(
                                request, [](const Event&) {}, stop);
    // A model that is still thinking has not failed.
    return !reply.message.all<ToolCall>().empty() ||
           (reply.ending == Reply::Ending::truncated && !reply.message.all<Reasoning>().empty());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace tenon
