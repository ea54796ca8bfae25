#include "tenon/tools/support/call_context.hpp"

#include <algorithm>

#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {
namespace {

void give_file_access(ToolEnvironment& env, const Action& action, Context& context) {
  context.read = [&env, may_show = context.may_show](const std::string& given) {
    const Place place = env.areas.for_reading(given);
    const std::string name = place.name();
    if (!may_show(name)) throw Refusal("A --deny rule forbids this.");
    std::string bytes = read_up_to(place.open_file().get(), kMaxTextFileBytes + 1, name);
    if (bytes.size() > kMaxTextFileBytes)
      throw ToolError(name + " is larger than " + human_size(kMaxTextFileBytes) + ".");
    return bytes;
  };
  context.write = [&env, &action](const std::string& given, std::string_view bytes) {
    const Place place = env.areas.for_writing(given);
    const auto covers = [&](const Effect& effect) {
      if (effect.kind != Effect::Kind::write) return false;
      const Place declared = env.areas.locate(effect.target);
      return declared.area == place.area && place.path.is_within(declared.path);
    };
    if (std::ranges::none_of(action.effects, covers))
      throw Refusal("The tool did not declare that it writes " + place.name() + ".");
    const Fd lock = env.rewrites.lock(place.tree().root() / place.path.text);
    save_file(env, place, bytes);
  };
}

}  // namespace

Interceptor context_interceptor(ToolEnvironment& env) {
  return [&env](Call& call) -> AfterCall {
    env.workspace.require_in_place();
    give_file_access(env, call.action, call.context);
    if (!call.context.delegate_to) return {};
    call.context.delegate_to = [&env, delegate = call.context.delegate_to](const SubAgentJob& job) {
      env.seen.begin_sub_agent();
      const ScopeExit restore([&] { env.seen.end_sub_agent(); });
      return delegate(job);
    };
    return {};
  };
}

}  // namespace tenon
