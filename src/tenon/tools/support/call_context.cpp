#include "tenon/tools/support/call_context.hpp"

#include <algorithm>

#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {
namespace {

void give_file_access(ToolEnvironment& env, const Action& action, Context& context) {
  context.read = [&env, may_show = context.may_show](const std::string& given) {
    const InsidePath path = env.paths.for_reading(given);
    if (!may_show(path.text)) throw Refusal("A --deny rule forbids this.");
    std::string bytes =
        read_up_to(env.workspace.open_file(path).get(), kMaxTextFileBytes + 1, path.text);
    if (bytes.size() > kMaxTextFileBytes)
      throw ToolError(path.text + " is larger than " + human_size(kMaxTextFileBytes) + ".");
    return bytes;
  };
  context.write = [&env, &action](const std::string& given, std::string_view bytes) {
    const InsidePath path = env.paths.for_writing(given);
    const auto covers = [&](const Effect& effect) {
      return effect.kind == Effect::Kind::write &&
             path.is_within(env.workspace.resolve(effect.target));
    };
    if (std::ranges::none_of(action.effects, covers))
      throw Refusal("The tool did not declare that it writes " + path.text + ".");
    const Fd lock = env.rewrites.lock(env.workspace.root() / path.text);
    save_file(env, path, bytes);
  };
}

}  // namespace

Interceptor context_interceptor(ToolEnvironment& env) {
  return [&env](Call& call) -> AfterCall {
    env.workspace.require_in_place();
    give_file_access(env, call.action, call.context);
    if (!call.context.delegate) return {};
    call.context.delegate = [&env, delegate = call.context.delegate](const std::string& job) {
      SeenFiles parents;  // Each agent may replace only what it has read itself.
      env.seen.swap(parents);
      const ScopeExit restore([&] { env.seen.swap(parents); });
      return delegate(job);
    };
    return {};
  };
}

}  // namespace tenon
