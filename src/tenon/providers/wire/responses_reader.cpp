#include <map>

#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// Joins the texts of an item's `content` or `summary`.
std::string joined_parts(const Json& item, std::string_view key, std::string_view between = "") {
  std::string text;
  for (const Json& part : array_member(item, key)) {
    if (!text.empty()) text += between;
    text += string_member(part, "text") + string_member(part, "refusal");
  }
  return text;
}

std::string fields_to_send_back(const Json& item) {
  Json fields;
  for (const char* key : {"id", "phase"}) {
    if (!string_member(item, key).empty()) fields[key] = item[key];
  }
  return fields.is_null() ? "" : to_text(fields);
}

class ResponsesReader final : public ReplyReader {
 public:
  using ReplyReader::ReplyReader;

  void read(const Json& event) override {
    const std::string type = string_member(event, "type");
    const std::string delta = string_member(event, "delta");
    const auto item = [&]() -> OpenItem& { return item_at(index_in(event)); };
    if (type == "response.output_item.added" || type == "response.output_item.done") {
      update(item(), member(event, "item"), type.ends_with(".done"));
    } else if (type == "response.output_text.delta") {
      keep_text(item().streamed, delta);
    } else if (type == "response.reasoning_summary_text.delta" ||
               type == "response.reasoning_text.delta") {
      keep_reasoning(item().streamed, delta);
    } else if (type == "response.reasoning_summary_part.added" && !item().streamed.empty()) {
      keep_reasoning(item().streamed, "\n\n");
    } else if (type == "response.function_call_arguments.delta") {
      keep(item().streamed, delta);
    } else if (type == "response.completed" || type == "response.incomplete") {
      end(member(event, "response"), type == "response.completed");
    }
  }

 private:
  struct OpenItem {
    std::string latest;  ///< As JSON.
    std::string streamed;
    bool is_done = false;
  };

  /// llama-server gives its events no index, and ends its items only after the last has begun.
  std::int64_t index_in(const Json& event) {
    if (event.contains("output_index")) return integer_member(event, "output_index");
    const Json& item = member(event, "item");
    for (const std::string& id : {string_member(event, "item_id"), string_member(item, "id"),
                                  string_member(item, "call_id")}) {
      if (indices_.contains(id)) return indices_[id];
    }
    if (!string_member(event, "type").ends_with("item.added") && !items_.empty())
      return items_.rbegin()->first;
    for (const char* key : {"id", "call_id"})
      indices_[string_member(item, key)] = std::ssize(items_);
    indices_.erase("");
    return std::ssize(items_);
  }

  OpenItem& item_at(std::int64_t index) {
    if (!items_.contains(index)) count_block();
    return items_[index];
  }

  /// Also emits text that the server sent without deltas.
  void update(OpenItem& open, const Json& item, bool is_done) {
    if (open.is_done) return;
    open.latest.clear();
    keep(open.latest, to_text(item));
    open.is_done = is_done;
    if (!is_done) return;
    for (const Json& part : array_member(item, "content")) {
      refused_ = refused_ || part.contains("refusal");
    }
    const std::string type = string_member(item, "type");
    if (type == "function_call" && !string_member(item, "arguments").empty()) {
      open.streamed = string_member(item, "arguments");
    }
    if (!open.streamed.empty()) return;
    if (type == "message") keep_text(open.streamed, joined_parts(item, "content"));
    if (type == "reasoning") {
      keep_reasoning(open.streamed,
                     joined_parts(item, "summary", "\n\n") + joined_parts(item, "content"));
    }
  }

  void end(const Json& response, bool completed) {
    if (items_.empty()) {
      for (const Json& item : array_member(response, "output")) {
        update(item_at(std::ssize(items_)), item, true);
      }
    }
    const Json& counts = member(response, "usage");
    usage = {token_count(counts, "input_tokens"), token_count(counts, "output_tokens"),
             token_count(member(counts, "input_tokens_details"), "cached_tokens")};
    const std::string cause = string_member(member(response, "incomplete_details"), "reason");
    stop_reason = completed && cause.empty() ? "completed" : "length";
    if (refused_ || cause == "content_filter") stop_reason = "refusal";
  }

  std::vector<Block> take_blocks() override {
    std::vector<Block> blocks;
    for (auto& [index, open] : items_) {
      const Json item = json_or_null(open.latest);
      const std::string type = string_member(item, "type");
      if (type == "reasoning") {  // Until it is done, its encrypted part may be partial.
        blocks.emplace_back(Reasoning{std::move(open.streamed), std::string(kReasoningItem),
                                      open.is_done ? open.latest : ""});
      } else if (type == "function_call") {
        blocks.emplace_back(ToolCall{string_member(item, "call_id"), string_member(item, "name"),
                                     std::move(open.streamed), fields_to_send_back(item)});
      } else if (!open.streamed.empty()) {
        blocks.emplace_back(Text{std::move(open.streamed), fields_to_send_back(item)});
      }
    }
    return blocks;
  }

  std::map<std::int64_t, OpenItem> items_;
  std::map<std::string, std::int64_t> indices_;
  bool refused_ = false;
};

}  // namespace

std::unique_ptr<ReplyReader> responses_reader(const EventSink& emit) {
  return std::make_unique<ResponsesReader>(emit);
}

}  // namespace tenon
