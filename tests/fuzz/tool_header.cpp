#include "tenon/tools/user/tool_header.hpp"

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/prompt.hpp"
#include "tenon/tools/support/command.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon::fuzz {
namespace {

void check_declared(const UserTool& tool) {
  require(!tool.spec.description.empty(), "a tool has a description");
  require(tool.seconds >= 1 && tool.seconds <= CommandCall::kMaxSeconds, "its time is limited");
  const Json& properties = member(tool.spec.parameters, "properties");
  for (const auto& [name, schema] : properties.items()) {
    require(is_valid_tool_name(name), "each argument has a plain name");
    require(!string_member(schema, "type").empty(), "each argument has a type");
  }
  for (const Json& name : array_member(tool.spec.parameters, "required"))
    require(properties.contains(name.get<std::string>()), "a required argument is declared");
  require(is_valid_utf8(signature(tool.spec) + tool.spec.description), "a tool's text is UTF-8");

  const Request request{"", {{Role::user, {Text{"Go."}}}}, {&tool.spec, 1}};
  require_sendable(request);
  require_sendable(guided_request(request, {}, guided_offer(request)));
  require(
      is_valid_utf8(guided_request(request, {}, guided_offer(request), CallFormat::blocks).grammar),
      "its grammar is text");
}

}  // namespace

void tool_header(std::string_view input) {
  const std::string content = with_lf(make_valid_utf8(input));  // As the loader leaves a script.
  try {
    if (const auto tool = read_tool_header("tool.sh", content)) check_declared(*tool);
  } catch (const ToolFileError& fault) {
    require(fault.line() >= 1 && fault.line() <= split(content, '\n').size(),
            "a fault is on a line of the file");
    require(is_valid_utf8(fault.what()), "a fault's message is UTF-8");
  }
}

}  // namespace tenon::fuzz
