// The input is the text of a reply, for a model that has the tool `edit`.
#include "support.hpp"
#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/guided.hpp"
#include "tenon/providers/repair/repairing.hpp"

namespace tenon::fuzz {
namespace {

class Streaming final : public Provider {
 public:
  explicit Streaming(std::vector<std::string_view> pieces) : pieces_(std::move(pieces)) {}

  Reply complete(const Request&, const EventSink& emit, const std::stop_token&) override {
    std::string whole;
    for (const std::string_view piece : pieces_) {
      if (!piece.empty()) emit(TextEvent{std::string(piece)});
      whole += piece;
    }
    return {{Role::assistant, {Text{whole}}}};
  }

 private:
  std::vector<std::string_view> pieces_;
};

const std::vector<ToolSpec>& offered_tools() {
  static const std::vector<ToolSpec> kTools = {{"edit", "Edit.", parse_json(R"({
    "type": "object", "required": ["path"], "properties": {
      "path": {"type": "string"}, "line": {"type": "integer"}, "all": {"type": "boolean"},
      "tags": {"type": "array", "items": {"anyOf": [{"type": "number"}, {"type": "null"}]}},
      "more": {"type": "object", "properties": {"names": {"type": "array"}}}}})")}};
  return kTools;
}

struct BareJsonRepairer {
  explicit BareJsonRepairer(std::unique_ptr<Provider> inner) : provider(std::move(inner), true) {}
  Reply complete(const Request& request, const EventSink& emit, const std::stop_token& stop) {
    return provider.complete(request, emit, stop);
  }
  RepairingProvider provider;
};

struct Heard {
  Message message;
  std::string said;
};

template <class Reader>
Heard heard_through(const std::vector<std::string_view>& pieces) {
  Heard heard;
  const Request request{"", {{Role::user, {Text{"Go."}}}}, offered_tools()};
  Reader reader(std::make_unique<Streaming>(pieces));
  heard.message = reader.complete(request, collect_text(heard.said), {}).message;
  require_valid_text(heard.message);
  return heard;
}

void check_repair_of(const ToolCall& call) {
  std::optional<Json> arguments = try_parse_json(call.arguments);
  if (!arguments || !arguments->is_object()) return;
  const Json& schema = offered_tools().front().parameters;
  const std::string before = to_text(*arguments);
  const bool is_noted = !repair_arguments(schema, *arguments).empty();
  require(is_noted == (to_text(*arguments) != before), "each repair of arguments is noted");
  try {
    check_arguments(schema, *arguments);
  } catch (const ToolError& error) {
    require(is_valid_utf8(error.what()), "a refusal of arguments is UTF-8");
  }
}

template <class Reader>
Heard checked_reply(std::string_view text) {
  Heard whole = heard_through<Reader>({text});
  const Heard dripped = heard_through<Reader>(character_pieces(text));
  require(whole.message == dripped.message, "the reply does not depend on the pieces");
  require(whole.said == dripped.said, "what is shown does not depend on the pieces");
  for (const ToolCall* call : whole.message.all<ToolCall>()) check_repair_of(*call);
  return whole;
}

}  // namespace

void text_calls(std::string_view input) {
  const std::string text = make_valid_utf8(input);
  const Heard repaired = checked_reply<BareJsonRepairer>(text);
  for (const ToolCall* call : repaired.message.all<ToolCall>())
    require(call->name == "edit", "only a tool that was offered is called");
  if (repaired.message.blocks.size() == 1)
    require(repaired.said == text && repaired.message.text() == text, "plain text is left alone");

  checked_reply<GuidedProvider>(text);
  const std::string answer = to_text({{"name", "answer"}, {"arguments", {{"text", text}}}});
  const Heard guided = heard_through<GuidedProvider>(character_pieces(answer));
  require(guided.said == text && guided.message.text() == text, "any answer comes through whole");
}

}  // namespace tenon::fuzz
