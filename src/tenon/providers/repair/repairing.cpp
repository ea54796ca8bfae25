#include "tenon/providers/repair/repairing.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/providers/repair/text_calls.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

constexpr std::string_view kThinkStart = "<think>";
constexpr std::string_view kThinkEnd = "</think>";

std::string_view without_leading_space(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

/// Sorts a reply's text into thought and speech as it streams, and emits what is certain.
class TextSorter {
 public:
  TextSorter(bool may_call, const EventSink& emit) : may_call_(may_call), emit_(emit) {}

  void add(std::string_view fragment) {
    has_streamed_ = true;
    pending_ += fragment;
    if (stage_ == Stage::opening) read_opening();
    if (stage_ == Stage::thinking) read_thought(false);
    if (stage_ == Stage::speaking) read_speech();
  }

  /// `whole` is for a provider that streamed nothing.
  void finish(const std::string& whole) {
    if (!has_streamed_) add(whole);
    if (stage_ == Stage::thinking) read_thought(true);
    speech_ += std::exchange(pending_, {});
  }

  /// Emits what has not been of the text that the reply is left with.
  void say_rest(std::string_view text) const {
    if (text.size() > said_) emit_(TextEvent{std::string(text.substr(said_))});
  }

  const std::optional<std::string>& thought() const { return thought_; }
  const std::string& speech() const { return speech_; }

 private:
  enum class Stage { opening, thinking, speaking };

  void read_opening() {
    const std::string_view start = without_leading_space(pending_);
    if (start.starts_with(kThinkStart)) {
      pending_ = std::string(start.substr(kThinkStart.size()));
      thought_.emplace();
      stage_ = Stage::thinking;
    } else if (!kThinkStart.starts_with(start) || pending_.size() > kLongestOpening) {
      stage_ = Stage::speaking;
    }
  }

  void read_thought(bool is_last) {
    const std::size_t end = pending_.find(kThinkEnd);
    const std::size_t held = is_last ? 0 : std::min(pending_.size(), kThinkEnd.size());
    const std::string certain(
        head_bytes(pending_, end == std::string::npos ? pending_.size() - held : end));
    const std::string more(thought_->empty() ? without_leading_space(certain) : certain);
    *thought_ += more;
    if (!more.empty()) emit_(ReasoningEvent{more});
    pending_.erase(0, certain.size() + (end == std::string::npos ? 0 : kThinkEnd.size()));
    if (end != std::string::npos) stage_ = Stage::speaking;
  }

  void read_speech() {
    speech_ += thought_ && speech_.empty() ? without_leading_space(pending_) : pending_;
    pending_.clear();
    if (is_held_) return;
    const std::size_t certain = may_call_ ? size_before_calls(speech_, said_) : speech_.size();
    if (certain > said_) emit_(TextEvent{speech_.substr(said_, certain - said_)});
    said_ = certain;
    is_held_ = speech_.size() - said_ > kLongestOpening;  // Then it waits for the end.
  }

  static constexpr std::size_t kLongestOpening = 200;

  bool may_call_;
  const EventSink& emit_;
  Stage stage_ = Stage::opening;
  std::string pending_;
  std::optional<std::string> thought_;
  std::string speech_;
  std::size_t said_ = 0;
  bool is_held_ = false;
  bool has_streamed_ = false;
};

/// Where the template opens the thought, the reply only closes it: with a tag that is no mere
/// mention. The thought has streamed as text by then. Returns where the tag is, or npos.
std::size_t end_of_unopened_thought(std::string_view text) {
  const std::size_t end = text.find(kThinkEnd);
  if (end == std::string_view::npos || end == 0) return end;
  const std::string_view before = text.substr(0, end);
  const auto fences = std::ranges::count_if(
      split_lines(before), [](auto line) { return trim(line).starts_with("```"); });
  if (fences % 2 == 1 || contains(before, kThinkStart)) return std::string_view::npos;
  const bool stands_apart = text.substr(end + kThinkEnd.size()).starts_with("\n\n");
  return stands_apart || !contains(" \n`\"'", before.substr(end - 1)) ? end
                                                                      : std::string_view::npos;
}

/// Puts `thought` and `found` in the place of the message's text.
void replace_text(Message& message, const std::optional<std::string>& thought, TextCalls found) {
  std::vector<Block>& blocks = message.blocks;
  std::erase_if(blocks, [](const Block& block) { return std::holds_alternative<Text>(block); });
  auto place = std::ranges::find_if(
      blocks, [](const Block& block) { return std::holds_alternative<ToolCall>(block); });
  place = blocks.insert(place, Text{std::move(found.text)});
  if (thought)
    blocks.insert(place, Reasoning{std::string(trim(*thought)), std::string(kThinkTags)});
  std::ranges::move(found.calls, std::back_inserter(blocks));
}

}  // namespace

Reply RepairingProvider::complete(const Request& request, const EventSink& emit,
                                  const std::stop_token& stop) {
  const bool may_call = request.may_call && !request.tools.empty();
  TextSorter sorter(may_call, emit);
  const EventSink filter = [&](const Event& event) {
    const auto* text = std::get_if<TextEvent>(&event);
    text != nullptr ? sorter.add(text->text) : emit(event);
  };
  Reply reply = inner_->complete(request, filter, stop);
  if (reply.ending == Reply::Ending::refused) return reply;
  sorter.finish(reply.message.text());

  const bool looks_for_calls = may_call && reply.message.all<ToolCall>().empty();
  std::optional<std::string> thought = sorter.thought();
  const std::string& whole = sorter.speech();
  std::string_view speech = whole;
  if (const std::size_t end = end_of_unopened_thought(whole);
      !thought && end != std::string::npos) {
    thought = whole.substr(0, end);
    speech = without_leading_space(speech.substr(end + kThinkEnd.size()));
  }
  TextCalls found =
      find_text_calls(speech, looks_for_calls ? request.tools : std::span<const ToolSpec>());
  sorter.say_rest(whole.substr(0, whole.size() - speech.size()) + found.text);
  if (thought && !is_blank(*thought)) emit(repair("Text in <think> tags was taken as reasoning."));
  for (const ToolCall& call : found.calls) {
    emit(repair(
        fmt::format("A call to {} was written as text, and is taken as a call.", call.name)));
  }
  if (thought || !found.calls.empty()) replace_text(reply.message, thought, std::move(found));
  return reply;
}

}  // namespace tenon
