#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// One fragment of a call. Servers may omit, blank, repeat or reuse any of its fields.
struct CallDelta {
  explicit CallDelta(const Json& delta) : id(string_member(delta, "id")) {
    if (member(delta, "index").is_number_integer()) index = integer_member(delta, "index");
    if (id == "null") id.clear();  // The default of Mistral's SDK.
    const Json& function = member(delta, "function");
    name = string_member(function, "name");
    const Json& given = member(function, "arguments");
    arguments = given.is_object() ? to_text(given) : string_member(function, "arguments");
  }

  std::optional<std::int64_t> index;
  std::string id;
  std::string name;
  std::string arguments;
};

struct OpenCall {
  std::optional<std::int64_t> index;
  ToolCall call = {};
  bool named_again = false;  ///< The name came again after the arguments: a repeat or a new call.

  bool has_complete_arguments() const {
    return trim(call.arguments).ends_with('}') && try_parse_json(call.arguments);
  }

  bool is_continued_by(const CallDelta& delta) const {
    if (call.name.empty()) return true;
    const bool is_named = !delta.name.empty();
    const bool has_ids = !delta.id.empty() && !call.id.empty();
    if (is_named && (delta.name != call.name || (has_ids && delta.id != call.id))) return false;
    if (has_ids && delta.id == call.id && call.arguments == "{}") return true;
    return !((is_named || named_again) && trim(delta.arguments).starts_with('{') &&
             has_complete_arguments());
  }
};

class ChatReader final : public ReplyReader {
 public:
  using ReplyReader::ReplyReader;

  void read(const Json& event) override {
    read_usage(member(event, "usage"));
    const Json& choices = array_member(event, "choices");
    if (choices.empty()) return;
    read_usage(member(choices.front(), "usage"));  // Kimi puts it here.
    read_delta(member(choices.front(), "delta"));
    const std::string reason = string_member(choices.front(), "finish_reason");
    if (!reason.empty()) stop_reason = refused_ ? "refusal" : reason;
  }

 private:
  std::vector<Block> take_blocks() override {
    std::vector<Block> blocks;
    if (!reasoning_.text.empty()) blocks.emplace_back(std::move(reasoning_));
    if (!details_.empty()) {
      blocks.emplace_back(Reasoning{"", std::string(kReasoningDetails), to_text(details_)});
    }
    if (!text_.empty()) blocks.emplace_back(Text{std::move(text_)});
    std::erase_if(calls_,
                  [](auto& open) { return (open.call.name + open.call.arguments).empty(); });
    if (!calls_.empty() && calls_.front().call.wire_fields.empty()) {
      calls_.front().call.wire_fields = std::move(message_signature_);
    }
    for (OpenCall& open : calls_) blocks.emplace_back(std::move(open.call));
    return blocks;
  }

  void read_usage(const Json& counts) {
    if (!counts.is_object()) return;
    usage = {token_count(counts, "prompt_tokens"), token_count(counts, "completion_tokens"),
             std::max({token_count(member(counts, "prompt_tokens_details"), "cached_tokens"),
                       token_count(counts, "prompt_cache_hit_tokens"),  // DeepSeek
                       token_count(counts, "cached_tokens")})};         // Kimi
  }

  void read_delta(const Json& delta) {
    read_reasoning(delta);
    keep_text(text_, string_member(delta, "content"));
    for (const Json& part : array_member(delta, "content")) read_part(part);
    const std::string refusal = string_member(delta, "refusal");
    refused_ = refused_ || !refusal.empty();
    keep(text_, refusal);
    for (const Json& call : array_member(delta, "tool_calls")) read_call(call);
    read_signature(delta, message_signature_);
  }

  void read_part(const Json& part) {
    keep_text(text_, string_member(part, "text"));
    for (const Json& thought : array_member(part, "thinking")) {
      reasoning_.field = kContentPart;
      keep_reasoning(reasoning_.text, string_member(thought, "text"));
    }
  }

  /// Some servers send the same text in several fields. The first is shown.
  void read_reasoning(const Json& delta) {
    bool shown = false;
    for (const char* field : {"reasoning_content", "reasoning"}) {
      const std::string text = string_member(delta, field);
      if (text.empty() || std::exchange(shown, true)) continue;
      reasoning_.field = field;
      keep_reasoning(reasoning_.text, text);
    }
    for (const Json& detail : array_member(delta, kReasoningDetails)) read_detail(detail, shown);
  }

  /// Joins the fragments of one text, but keeps encrypted entries separate.
  void read_detail(const Json& detail, bool shown) {
    std::string counted;
    keep(counted, string_member(detail, "data") + string_member(detail, "signature"));
    const char* key = detail.contains("summary") ? "summary" : "text";
    if (!shown) keep_reasoning(reasoning_.text, string_member(detail, key));
    const auto same = [&](const char* name) {
      return member(details_.back(), name) == member(detail, name);
    };
    if (!detail.is_object()) return;
    if (details_.empty() || detail.contains("data") || !same("type") || !same("index")) {
      count_block();
      return details_.push_back(detail);
    }
    for (const auto& [name, value] : detail.items()) {
      Json& kept = details_.back()[name];
      if (name == key && kept.is_string()) {
        keep(kept.get_ref<std::string&>(), string_member(detail, key));
      } else if (!value.is_null() && value != Json("")) {
        kept = value;
      }
    }
  }

  void read_signature(const Json& holder, std::string& wire_fields) {
    const Json& extra = member(holder, "extra_content");
    if (!extra.is_object()) return;
    wire_fields.clear();
    keep(wire_fields, to_text({{"extra_content", extra}}));
  }

  void read_call(const Json& json) {
    const CallDelta delta(json);
    OpenCall* open = candidate_for(delta);
    if (open != nullptr && is_repeat(open->call, delta)) return;
    if (open == nullptr || !open->is_continued_by(delta)) {
      const bool inherits = open != nullptr && open->named_again && delta.name.empty();
      count_block();
      calls_.push_back({delta.index, {"", inherits ? open->call.name : "", ""}});
      open = &calls_.back();
    }
    ToolCall& call = open->call;
    open->named_again = !delta.name.empty() && delta.arguments.empty() && !call.arguments.empty();
    if (call.id.empty()) keep(call.id, delta.id);
    if (call.name.empty()) keep(call.name, delta.name);
    if (call.arguments == "{}" && !is_blank(delta.arguments)) call.arguments.clear();
    keep(call.arguments, delta.arguments);
    read_signature(json, call.wire_fields);
  }

  static bool is_repeat(const ToolCall& call, const CallDelta& delta) {
    return !delta.id.empty() && delta.id == call.id && delta.name == call.name &&
           delta.arguments == call.arguments && try_parse_json(call.arguments);
  }

  /// Of the calls at the delta's index (if any), returns the one with its id, or else the latest.
  OpenCall* candidate_for(const CallDelta& delta) {
    OpenCall* latest = nullptr;
    OpenCall* same_id = nullptr;
    for (OpenCall& open : calls_) {
      if (delta.index && open.index != delta.index) continue;
      latest = &open;
      if (!delta.id.empty() && open.call.id == delta.id) same_id = &open;
    }
    return same_id != nullptr ? same_id : latest;
  }

  Reasoning reasoning_;
  Json details_ = Json::array();
  std::string text_;
  std::vector<OpenCall> calls_;
  std::string message_signature_;  ///< A signature that arrived outside any call.
  bool refused_ = false;
};

}  // namespace

std::unique_ptr<ReplyReader> chat_reader(const EventSink& emit) {
  return std::make_unique<ChatReader>(emit);
}

}  // namespace tenon
