#include "tenon/providers/guided/guided.hpp"

#include "tenon/core/text.hpp"
#include "tenon/providers/guided/prompt.hpp"
#include "tenon/providers/guided/rewrite.hpp"

namespace tenon {
namespace {

/// Skips `tokens`, and any white space before each. False if the text differs or ends first.
bool skip_tokens(std::string_view& text, std::initializer_list<std::string_view> tokens) {
  for (const std::string_view token : tokens) {
    text = trim_start(text);
    if (!text.starts_with(token)) return false;
    text.remove_prefix(token.size());
  }
  return true;
}

/// The size of the escape sequence that `raw` starts with.
std::size_t escape_size(std::string_view raw) {
  const std::string start = ascii_lower(raw.substr(0, 4));
  if (!raw.starts_with("\\u")) return 2;
  return start >= "\\ud8" && start <= "\\udb" ? 12 : 6;  // A surrogate pair.
}

/// Decodes as much of an incomplete JSON string as possible. Invalid characters, such as a line end
/// or a stray backslash, are taken literally.
std::string take_decoded(std::string_view& raw) {
  std::string text;
  while (!raw.empty() && raw.front() != '"') {
    std::optional<Json> escaped;
    if (raw.front() == '\\') {
      if (escape_size(raw) > raw.size()) break;
      escaped = try_parse_json("\"" + std::string(raw.substr(0, escape_size(raw))) + "\"");
    }
    text += escaped ? escaped->get<std::string>() : std::string(1, raw.front());
    raw.remove_prefix(escaped ? escape_size(raw) : 1);
  }
  return text;
}

/// Passes on the text of an answer while its JSON is still being written.
class AnswerStream {
 public:
  AnswerStream(const std::string& answer_name, const EventSink& emit)
      : quoted_name_(to_text(answer_name)), emit_(emit) {}

  void add(std::string_view fragment) {
    raw_ += fragment;
    if (!started()) find_start();
    if (!started()) return;
    std::string_view rest = std::string_view(raw_).substr(decoded_);
    emit_text(take_decoded(rest));
    decoded_ = raw_.size() - rest.size();
  }

  /// Emits the part of the answer that has not been emitted yet.
  void finish(std::string_view answer) {
    if (answer.starts_with(emitted_)) emit_text(std::string(answer.substr(emitted_.size())));
  }

  /// For a new reply, after one that was no answer.
  void restart() { raw_.clear(); }

  bool started() const { return decoded_ > 0; }
  const std::string& emitted() const { return emitted_; }

 private:
  void find_start() {
    constexpr std::size_t kLongestStart = 1000;  // Avoids rescanning endless white space.
    const std::string_view start = std::string_view(raw_).substr(0, kLongestStart);
    std::string_view rest = start;
    if (skip_tokens(rest, {"{", "\"name\"", ":", quoted_name_, ",", "\"arguments\"", ":", "{",
                           "\"text\"", ":", "\""}))
      decoded_ = start.size() - rest.size();
  }

  void emit_text(const std::string& text) {
    emitted_ += text;
    if (!text.empty()) emit_(TextEvent{text});
  }

  std::string quoted_name_;
  const EventSink& emit_;
  std::string raw_;
  std::string emitted_;
  std::size_t decoded_ = 0;  ///< An offset in `raw_`.
};

/// The call that the reply means, even if the server did not enforce the schema.
ToolCall read_guided(const Message& reply, std::span<const ToolSpec> tools,
                     const AnswerStream& answer) {
  // With a chat template for tools, the server itself parses the JSON as a call.
  if (const auto calls = reply.all<ToolCall>(); !calls.empty()) return *calls.front();
  const std::string text = reply.text();
  if (std::optional<ToolCall> call = read_call_text(text, tools)) return std::move(*call);
  const std::string answer_name = answer_tool_name(tools);
  std::string_view rest = text;
  if (!answer.started() && skip_tokens(rest, {"{", "\"name\"", ":", "\""})) {
    const std::string name(rest.substr(0, rest.find('"')));
    if (name != answer_name) return {"", name, text};  // Broken, so dispatch will not run it.
  }
  return {"", answer_name, to_text({{"text", answer.started() ? answer.emitted() : text}})};
}

/// A reply that is dropped has still cost tokens.
Reply with_usage_of(const Reply& dropped, Reply kept) {
  kept.other_usage += dropped.usage;
  kept.other_usage += dropped.other_usage;
  return kept;
}

}  // namespace

Reply GuidedProvider::complete(const Request& request, const EventSink& emit,
                               const std::stop_token& stop) {
  if (request.tools.empty()) return inner_->complete(request, emit, stop);
  const bool must_answer = one_call_only_ && !request.messages.empty() &&
                           !request.messages.back().all<ToolResult>().empty();
  const Offer offer = must_answer ? Offer() : guided_offer(request);
  const std::string answer_name = answer_tool_name(request.tools);
  AnswerStream answer(answer_name, emit);
  const EventSink filter = [&](const Event& event) {
    const auto* text = std::get_if<TextEvent>(&event);
    text != nullptr ? answer.add(text->text) : emit(event);
  };
  Reply reply = inner_->complete(guided_request(request, examples_, offer, format_), filter, stop);
  if (const auto head = offer.wants_rewrite && format_ == CallFormat::blocks
                            ? read_call_head(reply.message.text(), request.tools)
                            : std::nullopt) {
    answer.restart();
    reply = with_usage_of(reply, finish_call(request, offer, *head, filter, stop));
  }

  ToolCall call = read_guided(reply.message, request.tools, answer);
  if (std::string reasoning = take_reasoning(call, request.tools); !reasoning.empty())
    emit(ReasoningEvent{std::move(reasoning)});
  std::string written = keep_written_text(reply.message.text(), call, request.tools, format_);
  std::vector<Block>& blocks = reply.message.blocks;
  std::erase_if(blocks,
                [](const Block& block) { return !std::holds_alternative<Reasoning>(block); });
  if (call.name == answer_name) {
    std::string text = string_member(json_or_null(call.arguments), "text");
    answer.finish(text);
    blocks.emplace_back(Text{std::move(text), std::move(written)});
  } else {
    call.from_text = true;
    if (!written.empty()) call.wire_fields = std::move(written);
    blocks.emplace_back(std::move(call));
  }
  return reply;
}

Reply GuidedProvider::finish_call(const Request& request, Offer offer, const CallHead& head,
                                  const EventSink& emit, const std::stop_token& stop) {
  const std::optional<std::string_view> code = code_to_rewrite(request, head);
  offer.wants_rewrite = false;
  if (!code)
    return inner_->complete(guided_request(request, examples_, offer, format_), emit, stop);
  emit(ProgressEvent{"Writing " + head.arguments.front().get<std::string>()});
  Request before = is_self_contained(request)
                       ? without_history(request, agent_rules_)
                       : with_head(guided_request(request, examples_, offer, format_), head);
  Reply reply = ask_for_change(
      block_request(std::move(before), rewrite_prompt(request, head, *code)), *code, emit, stop);
  reply.message.blocks = {Text{head.with_block(block_in(reply.message.text()))}};
  return reply;
}

Reply GuidedProvider::ask_for_change(Request request, std::string_view code, const EventSink& emit,
                                     const std::stop_token& stop) {
  constexpr int kRetrySampleOffset = 1'000'000;
  Reply first = inner_->complete(request, emit, stop);
  if (!is_copy(first.message.text(), code)) return first;
  request.sample += kRetrySampleOffset;
  return with_usage_of(first, inner_->complete(request, emit, stop));
}

}  // namespace tenon
