#include "tenon/tools/builtin.hpp"

#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/function_lines.hpp"

namespace tenon {

// A tool's function returns nothing where the settings leave the tool out.
namespace tools {
#define TENON_TOOL(name) std::optional<Tool> name(ToolEnvironment& env);
#include "tenon/tools/builtin_list.inc"
#undef TENON_TOOL
}  // namespace tools

ToolCall call_to_run(const std::string& command) {
  return {"inserted_" + random_hex(8), "bash", to_text({{"command", command}})};
}

ToolCall call_to_search(const std::string& word) {
  return {"attached_" + random_hex(8), "search_files", to_text({{"query", word}})};
}

ToolCall call_to_show(const std::string& path, bool is_folder) {
  return {"attached_" + random_hex(8), is_folder ? "list_files" : "read_file",
          to_text({{"path", path}})};
}

std::optional<ToolCall> call_to_show_function(const ToolEnvironment& env, const std::string& path,
                                              std::string_view prompt) {
  std::vector<FunctionLines> named = functions_in(env, path);
  std::erase_if(named, [&](const FunctionLines& one) { return !has_word(prompt, one.name); });
  if (named.size() != 1) return std::nullopt;
  ToolCall call = call_to_show(path, false);
  call.arguments = to_text({{"path", path}, {"offset", named[0].first}, {"limit", named[0].count}});
  return call;
}

void add_builtin_tools(Registry& registry, ToolEnvironment& env) {
  const auto add = [&](std::optional<Tool> tool) {
    if (!tool) return;
    tool->source = "built-in";
    registry.add(std::move(*tool));
  };
#define TENON_TOOL(name) add(tools::name(env));
#include "tenon/tools/builtin_list.inc"
#undef TENON_TOOL
}

}  // namespace tenon
