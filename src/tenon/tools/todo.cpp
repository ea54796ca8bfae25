#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

template <>
struct Argument<PlanItem> {
  static Json statuses() { return Json::array({"pending", "in_progress", "done"}); }

  static Json schema() {
    return {
        {"type", "object"},
        {"properties",
         {{"text", {{"type", "string"}}}, {"status", {{"type", "string"}, {"enum", statuses()}}}}},
        {"required", Json::array({"text", "status"})}};
  }

  static PlanItem parse(std::string_view name, const Json& value) {
    constexpr std::size_t kMaxText = 300;
    PlanItem item{abbreviate(trim(string_member(value, "text")), kMaxText),
                  string_member(value, "status")};
    const Json known = statuses();
    if (item.text.empty() || std::find(known.begin(), known.end(), item.status) == known.end()) {
      throw_wrong_type(name, R"({"text": "...", "status": "pending", "in_progress" or "done"})",
                       value);
    }
    return item;
  }
};

namespace tools {

std::optional<Tool> todo(ToolEnvironment& /*env*/) {
  struct Args {
    std::vector<PlanItem> items;
  };
  const auto set_plan = [](const Args& args, Context& context) {
    constexpr std::size_t kMaxItems = 100;
    if (args.items.size() > kMaxItems) throw tool_error("A plan has at most {} items.", kMaxItems);
    context.emit(PlanEvent{args.items});
    std::string text = args.items.empty() ? "The plan is empty." : "The plan:\n";
    for (const PlanItem& item : args.items)
      text += fmt::format("- [{}] {}\n", item.status, item.text);
    return text;
  };
  Tool tool =
      make_tool("todo", "Keep a plan for a task of many steps, which the user sees.",
                {arg("items", &Args::items, "The whole plan; it replaces the last")}, set_plan);
  tool.spec.outlasts_compaction = tool.spec.organises = true;
  return tool;
}

}  // namespace tools
}  // namespace tenon
