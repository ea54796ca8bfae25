#include "tenon/tools/support/file_access.hpp"

#include <fcntl.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/save_file.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {

void give_file_access(ToolEnvironment& env, const Action& action, Context& context) {
  context.read = [&env, may_show = context.may_show](const std::string& given) {
    const InsidePath path = env.paths.for_reading(given);
    if (!may_show(path.text)) throw Refusal("A --deny rule forbids this.");
    std::string bytes =
        read_up_to(env.workspace.open_file(path, O_RDONLY).get(), kMaxTextFileBytes + 1, path.text);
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
    save_file(env, path, bytes);
  };
}

}  // namespace tenon
