#include "tenon/providers/guided/grammar.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/call_text.hpp"

namespace tenon {
namespace {

// A model goes on talking after its code, so the first bare fence ends the reply. Markdown has
// fences of its own, so there the model must stop by itself.
constexpr std::string_view kCommonRules = R"gbnf(
character ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" character* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | null | array | object
reasoning ::= "\"" character{1,500} "\""
line ::= ("`"? "`"? ([^`\n] [^\n]*)?) "\n"
inner-block ::= "```" [a-zA-Z] [^\n]* "\n" line* "```\n"
code ::= "```" [a-zA-Z0-9+#._-]{0,20} "\n" (line | inner-block)* "```"
markdown ::= "```" ("markdown" | "md") "\n" ([^\n]* "\n")* "```"
block ::= "\n" (code | markdown) "\n"? "\n"?
)gbnf";

/// A JSON string is a GBNF string too, as long as the text has no raw control character.
std::string literal(const std::string& text) { return to_text(text); }

std::string one_of(const std::vector<std::string>& choices) {
  return choices.size() == 1 ? choices.front() : "(" + join(choices, " | ") + ")";
}

std::string value_rule(Schema schema, bool is_item = false) {
  std::vector<std::string> choices;
  for (const Json& value : schema.choices()) choices.push_back(literal(to_text(value)));
  if (!choices.empty()) return one_of(choices);
  for (const std::string& type : schema.types()) {
    if (type == "array" && !is_item) {
      choices.push_back(
          fmt::format(R"(("[" ({0} (", " {0})*)? "]"))", value_rule(schema.items(), true)));
    } else if (contains(" string integer number boolean null array object ", " " + type + " ") &&
               !contains(type, " ")) {
      choices.push_back(type);
    }
  }
  return choices.empty() ? "value" : one_of(choices);
}

/// The required ones come first. Each of the others may follow once, in the order of the schema.
std::string arguments_rule(const ToolSpec& tool, bool heads_only) {
  const Schema schema(tool.parameters);
  std::vector<std::string> required;
  std::vector<std::string> optional;
  for (const std::string& name : schema.property_names()) {
    if (name == tool.guided.block_argument) continue;
    (schema.is_required(name) ? required : optional)
        .push_back(literal(to_text(name) + ": ") + " " + value_rule(schema.property(name)));
  }
  // The comma is what the model expects. If it had to close the call, it might lengthen the string.
  if (heads_only && !tool.guided.block_argument.empty() && !required.empty())
    return required.front() + R"( ",")";
  if (tool.guided.has_reasoning && !required.empty())
    required.insert(required.begin() + 1,
                    literal(to_text(kReasoningArgument) + ": ") + " reasoning");
  const std::string& block = tool.guided.block_argument;
  const std::string ending =
      block.empty() ? R"("}}" "\n"?)" : literal(", " + to_text(block) + ":") + " block";
  const auto any_from = [&](std::size_t first) {
    std::string rule;
    for (const std::string& one : std::span(optional).subspan(first))
      rule += R"( (", " )" + one + ")?";
    return rule;
  };
  if (!required.empty())
    return fmt::format("{}{} {}", join(required, R"( ", " )"), any_from(0), ending);
  std::vector<std::string> starts = {literal("")};
  for (std::size_t i = 0; i < optional.size(); ++i) starts.push_back(optional[i] + any_from(i + 1));
  return one_of(starts) + " " + ending;
}

}  // namespace

std::string call_grammar(std::span<const ToolSpec> tools, bool heads_only) {
  std::vector<std::string> calls;
  for (const ToolSpec& tool : tools) {
    calls.push_back(literal(fmt::format(R"({{"name": {}, "arguments": {{)", to_text(tool.name))) +
                    " " + arguments_rule(tool, heads_only));
  }
  return fmt::format("root ::= {}{}", join(calls, " | "), kCommonRules);
}

std::string code_grammar(bool allows_preface) {
  return fmt::format(R"(root ::= {}code "\n"? "\n"?{})", allows_preface ? "line* " : "",
                     kCommonRules);
}

}  // namespace tenon
