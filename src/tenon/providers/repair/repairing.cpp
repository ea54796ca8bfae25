#include "tenon/providers/repair/repairing.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/providers/repair/text_calls.hpp"
#include "tenon/providers/repair/think_tags.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// Splits streamed text into reasoning and answer, and emits each part as soon as it is certain.
class ThinkSplitter {
 public:
  ThinkSplitter(bool may_call, bool accepts_bare_json, const EventSink& emit)
      : may_call_(may_call), accepts_bare_json_(accepts_bare_json), emit_(emit) {}

  void add(std::string_view fragment) {
    has_streamed_ = true;
    pending_ += fragment;
    if (stage_ == Stage::opening) read_opening();
    if (stage_ == Stage::reasoning) read_reasoning();
    if (stage_ == Stage::answer) read_answer();
  }

  /// `whole` is the reply's text, which is used if the provider streamed nothing.
  void finish(const std::string& whole) {
    if (!has_streamed_) add(whole);
    if (stage_ == Stage::reasoning) take_reasoning(pending_.size());
    if (stage_ == Stage::quoted_tag) {
      // If no later tag is unquoted, the first one only followed an unbalanced quotation mark.
      const std::size_t end = find_unquoted_think_end(*reasoning_ + pending_);
      take_reasoning(end == std::string::npos ? 0 : end - reasoning_->size());
      pending_ = std::string(trim_start(pending_.substr(kThinkEnd.size())));
    }
    answer_ += std::exchange(pending_, {});
  }

  /// Emits the part of the final text that has not been emitted yet.
  void emit_rest(std::string_view text) const {
    if (text.size() > emitted_) emit_(TextEvent{std::string(text.substr(emitted_))});
  }

  const std::optional<std::string>& reasoning() const { return reasoning_; }
  const std::string& answer() const { return answer_; }

 private:
  /// After a quoted `</think>`, only the whole reply can tell where the reasoning ends.
  enum class Stage { opening, reasoning, quoted_tag, answer };

  void read_opening() {
    const std::string_view start = trim_start(pending_);
    if (start.starts_with(kThinkStart)) {
      pending_ = std::string(start.substr(kThinkStart.size()));
      reasoning_.emplace();
      stage_ = Stage::reasoning;
    } else if (!kThinkStart.starts_with(start) || pending_.size() > kLongestOpening) {
      stage_ = Stage::answer;
    }
  }

  void read_reasoning() {
    const std::size_t end = pending_.find(kThinkEnd);
    const std::size_t before_partial_tag =
        pending_.size() - std::min(pending_.size(), kThinkEnd.size());
    take_reasoning(end == std::string::npos ? head_bytes(pending_, before_partial_tag).size()
                                            : end);
    if (end == std::string::npos) return;
    // The backtick closes a code span whose end has not arrived yet.
    const bool is_quoted = find_unquoted_think_end(*reasoning_ + "</think>`") == std::string::npos;
    stage_ = is_quoted ? Stage::quoted_tag : Stage::answer;
    if (!is_quoted) pending_.erase(0, kThinkEnd.size());
  }

  void take_reasoning(std::size_t size) {
    const std::string_view taken = std::string_view(pending_).substr(0, size);
    const std::string more(reasoning_->empty() ? trim_start(taken) : taken);
    *reasoning_ += more;
    if (!more.empty()) emit_(ReasoningEvent{more});
    pending_.erase(0, size);
  }

  void read_answer() {
    answer_ += reasoning_ && answer_.empty() ? trim_start(pending_) : pending_;
    pending_.clear();
    if (waits_for_end_) return;
    const std::size_t certain =
        may_call_ ? size_before_calls(answer_, emitted_, accepts_bare_json_) : answer_.size();
    if (certain > emitted_) emit_(TextEvent{answer_.substr(emitted_, certain - emitted_)});
    emitted_ = certain;
    waits_for_end_ = answer_.size() - emitted_ > kLongestOpening;
  }

  static constexpr std::size_t kLongestOpening = 200;

  bool may_call_;
  bool accepts_bare_json_;
  const EventSink& emit_;
  Stage stage_ = Stage::opening;
  std::string pending_;
  std::optional<std::string> reasoning_;
  std::string answer_;
  std::size_t emitted_ = 0;
  bool waits_for_end_ = false;
  bool has_streamed_ = false;
};

bool has_reasoning_field(const Message& message) {
  return std::ranges::any_of(message.all<Reasoning>(),
                             [](auto* part) { return part->field != kThinkTags; });
}

/// Replaces the message's text with the reasoning, the text and the calls that were found in it.
void replace_text(Message& message, const std::optional<std::string>& reasoning, TextCalls found) {
  std::vector<Block>& blocks = message.blocks;
  std::erase_if(blocks, [](const Block& block) { return std::holds_alternative<Text>(block); });
  auto place = std::ranges::find_if(
      blocks, [](const Block& block) { return std::holds_alternative<ToolCall>(block); });
  place = blocks.insert(place, Text{std::move(found.text)});
  if (reasoning)
    blocks.insert(place, Reasoning{std::string(trim(*reasoning)), std::string(kThinkTags)});
  for (ToolCall& call : found.calls) {
    call.from_text = true;
    blocks.emplace_back(std::move(call));
  }
}

}  // namespace

Reply RepairingProvider::complete(const Request& request, const EventSink& emit,
                                  const std::stop_token& stop) {
  const bool may_call = request.may_call && !request.tools.empty();
  accepts_bare_json_ =
      accepts_bare_json_ && std::ranges::none_of(request.messages, has_native_call);
  ThinkSplitter splitter(may_call, accepts_bare_json_, emit);
  const EventSink filter = [&](const Event& event) {
    const auto* text = std::get_if<TextEvent>(&event);
    text != nullptr ? splitter.add(text->text) : emit(event);
  };
  Reply reply = inner_->complete(request, filter, stop);
  if (has_native_call(reply.message)) accepts_bare_json_ = false;
  if (has_reasoning_field(reply.message)) has_reasoning_field_ = true;
  if (reply.ending == Reply::Ending::refused) return reply;
  splitter.finish(reply.message.text());

  std::optional<std::string> reasoning = splitter.reasoning();
  const std::string& whole = splitter.answer();
  std::string_view answer = whole;
  const auto shows_field = [&](const Message& earlier) {
    return earlier.model == reply.message.model && has_reasoning_field(earlier);
  };
  if (const std::size_t end = find_implicit_think_end(whole);
      end != std::string::npos && !reasoning && !has_reasoning_field_ &&
      std::ranges::none_of(request.messages, shows_field)) {
    reasoning = whole.substr(0, end);  // It has already been streamed as text.
    answer = trim_start(answer.substr(end + kThinkEnd.size()));
  }
  TextCalls found = may_call && !has_native_call(reply.message)
                        ? find_text_calls(answer, request.tools, accepts_bare_json_)
                        : TextCalls{std::string(answer)};
  splitter.emit_rest(whole.substr(0, whole.size() - answer.size()) + found.text);
  if (reasoning && !is_blank(*reasoning))
    emit(repair("Treated the text in <think> tags as reasoning."));
  for (const ToolCall& call : found.calls) {
    emit(repair(fmt::format("The model wrote a call to {} as text. Treated it as a tool call.",
                            call.name)));
  }
  if (reasoning || !found.calls.empty()) replace_text(reply.message, reasoning, std::move(found));
  return reply;
}

}  // namespace tenon
