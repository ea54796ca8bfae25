#include <map>

#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

class MessagesReader final : public ReplyReader {
 public:
  using ReplyReader::ReplyReader;

  void read(const Json& event) override {
    const std::string type = string_member(event, "type");
    const std::int64_t index = integer_member(event, "index");
    if (type == "message_start") {
      read_usage(member(member(event, "message"), "usage"));
    } else if (type == "content_block_start") {
      start_block(blocks_[index], member(event, "content_block"));
    } else if (type == "content_block_delta" && blocks_.contains(index)) {
      extend_block(blocks_[index], member(event, "delta"));
    } else if (type == "message_delta") {
      const std::string reason = string_member(member(event, "delta"), "stop_reason");
      if (!reason.empty()) stop_reason = reason;
      read_usage(member(event, "usage"));
    }
  }

 private:
  struct OpenBlock {
    std::string start;  ///< As JSON.
    std::string text;
    std::string signature;
    std::string input;
  };

  static Block closed(OpenBlock open) {
    Json start = parse_json(open.start);
    const std::string type = string_member(start, "type");
    if (type == "text") return Text{std::move(open.text)};
    if (type == "thinking") return Reasoning{std::move(open.text), type, std::move(open.signature)};
    if (type == "redacted_thinking") return Reasoning{"", type, string_member(start, "data")};
    if (type == "tool_use") {
      const Json& whole = member(start, "input");
      if (open.input.empty()) open.input = whole.is_null() ? "{}" : to_text(whole);
      return ToolCall{string_member(start, "id"), string_member(start, "name"), open.input};
    }
    if (const auto input = try_parse_json(open.input); input && start.is_object()) {
      start["input"] = *input;
    }
    return Reasoning{"", std::string(kServerBlock), to_text(start)};
  }

  std::vector<Block> take_blocks() override {
    std::vector<Block> blocks;
    blocks.reserve(blocks_.size());
    for (auto& [index, open] : blocks_) blocks.push_back(closed(std::move(open)));
    return blocks;
  }

  /// The counts are cumulative, and a later event may omit some of them.
  void read_usage(const Json& counts) {
    const auto update = [&](std::string_view name, std::int64_t& count) {
      if (member(counts, name).is_number_integer()) count = token_count(counts, name);
    };
    update("input_tokens", uncached_tokens_);
    update("cache_creation_input_tokens", newly_cached_tokens_);
    update("cache_read_input_tokens", usage.cached_tokens);
    update("output_tokens", usage.output_tokens);
    usage.cache_write_tokens = newly_cached_tokens_;
    usage.input_tokens = uncached_tokens_ + newly_cached_tokens_ + usage.cached_tokens;
  }

  void start_block(OpenBlock& open, const Json& block) {
    count_block();
    open = {};
    keep(open.start, to_text(block));
    extend_block(open, block);
  }

  void extend_block(OpenBlock& open, const Json& delta) {
    keep_text(open.text, string_member(delta, "text"));
    keep_reasoning(open.text, string_member(delta, "thinking"));
    keep(open.signature, string_member(delta, "signature"));
    keep(open.input, string_member(delta, "partial_json"));
  }

  std::map<std::int64_t, OpenBlock> blocks_;
  std::int64_t uncached_tokens_ = 0;
  std::int64_t newly_cached_tokens_ = 0;
};

}  // namespace

std::unique_ptr<ReplyReader> messages_reader(const EventSink& emit) {
  return std::make_unique<MessagesReader>(emit);
}

}  // namespace tenon
