#include "tenon/core/context_window.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/images.hpp"
#include "tenon/core/summary.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tokens.hpp"

namespace tenon {
namespace {

/// With less room than this for the history, compaction would come at every step and keep nothing.
constexpr std::int64_t kMinRoom = 400;
constexpr std::int64_t kMaxSummary = 3000;

const Entry* latest(std::span<const Entry> entries, Entry::Kind kind) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Entry& entry) { return entry.kind == kind; });
  return found == entries.rend() ? nullptr : &*found;
}

std::int64_t scaled(std::int64_t tokens, double factor) {
  return static_cast<std::int64_t>(static_cast<double>(tokens) * factor);
}

/// Keeps whole recent steps within `budget`. The model has not seen the results of the last step
/// yet, so that step may use `last_budget`. If it is larger still, it is cut, not dropped.
Compaction choose_kept(std::span<const Entry> visible, std::int64_t budget,
                       std::int64_t last_budget) {
  const Entry* task = latest(visible, Entry::Kind::prompt);
  const std::int64_t prompt = task == nullptr ? 0 : task->number;
  Compaction kept{visible.back().number + 1, prompt};
  std::int64_t tokens = 0;
  std::int64_t results = 0;
  for (auto older = visible.rbegin(); older != visible.rend(); ++older) {
    const Entry& entry = *older;
    if (entry.kind == Entry::Kind::summary) break;
    const std::int64_t size = entry.is_instruction_of(prompt) ? 0 : estimate_tokens(entry.message);
    tokens += size;
    results += entry.kind == Entry::Kind::result ? 1 : 0;
    if (entry.kind == Entry::Kind::result) continue;  // It must stay with its call.
    const bool is_last = results > 0 && &entry == latest(visible, Entry::Kind::reply);
    if (tokens > (is_last ? last_budget : budget)) {
      constexpr std::int64_t kMinResult = 60;
      const std::int64_t share = is_last ? (last_budget - size) / results : 0;
      if (share >= kMinResult)
        kept = {entry.number, prompt, static_cast<std::size_t>(share * 3 / 2)};
      break;
    }
    kept.keep_from = entry.number;
  }
  return kept;
}

}  // namespace

void ContextWindow::set_frame(Request frame) {
  frame_ = std::move(frame);
  frame_tokens_ = estimate_tokens(frame_);
}

Request ContextWindow::next_request() const {
  Request request = frame_;
  request.messages = transcript_.messages();
  if (images_.finds_any(request.messages))
    request.messages = with_latest_images(std::move(request.messages), image_budget());
  return request;
}

std::int64_t ContextWindow::estimate(const Messages& messages) const {
  const auto add = [](std::int64_t sum, const Message& next) {
    return sum + estimate_tokens(next);
  };
  return frame_tokens_ + message_tokens_.over(messages, add);
}

Reply ContextWindow::complete(bool may_call, std::vector<std::string> required_tools, Usage& usage,
                              const EventSink& emit, const std::stop_token& stop) {
  Request request = next_request();
  request.may_call = may_call;
  request.required_tools = std::move(required_tools);
  std::optional<Entry> tentative;
  const CompactionArgs args{request, usage, emit, stop, tentative};
  const auto commit = [&] {
    if (tentative) transcript_.append(*std::exchange(tentative, std::nullopt));
  };
  if (expected_tokens(request) > threshold(request)) compact(args);
  for (int overflows = 1;; ++overflows) {
    try {
      Reply reply = provider_.complete(request, emit, stop);
      usage += reply.usage;
      usage += reply.other_usage;
      commit();
      return reply;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::context || overflows > kMaxOverflows) throw;
      commit();
      lower_after_overflow(request);
      if (!compact(args)) throw;
    }
  }
}

bool ContextWindow::compact_now(const EventSink& emit, const std::stop_token& stop) {
  if (transcript_.entries().empty()) return false;
  Request request = next_request();
  Usage usage;
  std::optional<Entry> without_summary;
  if (!compact({request, usage, emit, stop, without_summary, true})) return false;
  if (without_summary) transcript_.append(std::move(*without_summary));
  return true;
}

std::int64_t ContextWindow::threshold(const Request& request) const {
  // A long prompt also reduces the reserve. Otherwise every step would need a compaction.
  const std::int64_t free = tokens_ - scaled(unavoidable_tokens(), tokenizer_scale(request));
  // Some services count the output that is asked for against the window.
  const std::int64_t asked = std::min(request.max_output_tokens.value_or(0), free / 2);
  return tokens_ -
         std::max(asked, std::clamp<std::int64_t>(free * 2 / 5, tokens_ / 20, tokens_ / 5));
}

/// What the provider counted last time, and an estimate of what is new since.
std::int64_t ContextWindow::expected_tokens(const Request& request) const {
  const std::int64_t estimated = estimate(request.messages);
  const std::span<const Entry> entries = transcript_.entries();
  const auto known = std::find_if(entries.rbegin(), entries.rend(), [](const Entry& entry) {
    return entry.kind == Entry::Kind::summary || entry.usage.input_tokens > 0;
  });
  if (known == entries.rend() || known->kind == Entry::Kind::summary) return estimated;
  std::int64_t counted = known->usage.input_tokens;
  for (const Entry& entry : std::span(known.base() - 1, entries.end()))
    counted += estimate_tokens(entry.message);
  return counted * 4 < estimated ? estimated : counted;  // Some gateways invent counts.
}

/// The system prompt, the tools, and what the user has said in the current task.
std::int64_t ContextWindow::unavoidable_tokens() const {
  std::int64_t tokens = frame_tokens_;
  const std::span<const Entry> entries = transcript_.entries();
  for (std::size_t i = entries.size(); i-- > 0;) {
    const Entry& entry = entries[i];
    if (entry.kind == Entry::Kind::prompt) return tokens + estimate_tokens(entry.message);
    if (entry.kind == Entry::Kind::interjection) tokens += estimate_tokens(entry.message);
  }
  return tokens;
}

void ContextWindow::lower_after_overflow(const Request& request) {
  const std::int64_t least = (unavoidable_tokens() + 2 * kMinRoom) * 5 / 4;
  const std::int64_t lowered = std::min(tokens_, expected_tokens(request)) * 4 / 5;
  tokens_ = std::min(tokens_, std::max(lowered, least));
  lowered_ = true;
}

double ContextWindow::tokenizer_scale(const Request& request) const {
  const auto estimated = static_cast<double>(estimate(request.messages));
  return std::clamp(static_cast<double>(expected_tokens(request)) / estimated, 0.7, 2.0);
}

Messages ContextWindow::messages_after(Entry summary) const {
  summary.number = transcript_.entries().back().number + 1;
  return with_latest_images(normalise(visible_entries(transcript_.entries(), summary)),
                            image_budget());
}

bool ContextWindow::would_shrink(const Request& request, const Entry& summary) const {
  return estimate(messages_after(summary)) < estimate(request.messages);
}

bool ContextWindow::compact(const CompactionArgs& args) {
  Request& request = args.request;
  const std::int64_t before = estimate(request.messages);
  const std::int64_t limit =
      std::min(scaled(threshold(request), 1 / tokenizer_scale(request)), before);
  const std::int64_t room = std::max(limit - unavoidable_tokens(), kMinRoom);
  std::vector<Entry> older = visible_entries(transcript_.entries());
  Compaction kept = choose_kept(older, room / 4, room * 3 / 5);
  kept.lowered_window = lowered_ ? tokens_ : 0;
  Entry entry = summary_entry(request, kept, "", room);
  if (!would_shrink(request, entry)) return false;
  if (watcher_.allows && !watcher_.allows(args.is_manual, args.stop)) return false;

  std::erase_if(older, [&](const Entry& candidate) {
    return candidate.kind != Entry::Kind::summary && candidate.number >= kept.keep_from;
  });
  const bool has_steps = latest(older, Entry::Kind::reply) != nullptr;
  const auto summary =
      has_steps ? summarise(older, std::min(room / 5, kMaxSummary), args) : std::nullopt;
  const bool summarised =
      summary && would_shrink(request, summary_entry(request, kept, *summary, room));
  if (summarised) entry = summary_entry(request, kept, *summary, room);
  if (const std::string reminder = watcher_.reminder ? watcher_.reminder(args.stop) : "";
      !reminder.empty())
    entry.message.blocks.insert(entry.message.blocks.begin() + 1,
                                Text{within_tokens(reminder, room / 5)});
  request.messages = messages_after(entry);
  if (summarised) {
    transcript_.append(std::move(entry));
  } else {
    args.tentative = std::move(entry);
  }
  const std::string_view otherwise =
      has_steps ? "dropped its oldest steps" : "had its latest results cut";
  args.emit(NoticeEvent{
      NoticeEvent::Kind::compaction,
      fmt::format("To fit a window of {} tokens, the conversation {}: from about {} tokens to {}.",
                  tokens_, summarised ? "was summarised" : otherwise, before,
                  estimate(request.messages))});
  return true;
}

std::optional<std::string> ContextWindow::summarise(std::span<const Entry> older,
                                                    std::int64_t summary_tokens,
                                                    const CompactionArgs& args) {
  Request request = summary_request(
      older, scaled(tokens_ * 2 / 3, 1 / std::max(1.0, tokenizer_scale(args.request))),
      summary_tokens);
  request.max_output_tokens = std::min<std::int64_t>(tokens_ / 5, 8000);  // Thinking counts too.
  try {
    const EventSink notices = [&](const Event& event) {
      if (std::holds_alternative<NoticeEvent>(event)) args.emit(event);
    };
    const Reply reply = provider_.complete(request, notices, args.stop);
    args.usage += reply.usage;
    const std::string text = reply.message.text();
    if (reply.ending == Reply::Ending::refused || is_blank(text)) return std::nullopt;
    return within_tokens(text, summary_tokens);
  } catch (const Error& error) {
    args.emit(warning(fmt::format("There is no summary. {}", error.what())));
    return std::nullopt;
  }
}

/// The summary is the last block. If there is no new one, the previous one is kept.
Entry ContextWindow::summary_entry(const Request& request, const Compaction& compaction,
                                   const std::string& summary, std::int64_t room) const {
  const std::span<const Entry> entries = transcript_.entries();
  const auto kept = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.number >= compaction.keep_from; });
  const Entry* previous = latest(entries, Entry::Kind::summary);
  const auto texts =
      previous == nullptr ? std::vector<const Text*>() : previous->message.all<Text>();
  const std::string carried = texts.empty() ? "" : within_tokens(texts.back()->text, room / 5);
  const Entry* plan = latest(entries, Entry::Kind::plan);
  const bool drops_plan = plan != nullptr && plan->number < compaction.keep_from;
  return {.message = {Role::user,
                      {Text{preamble_},
                       Text{"(Earlier steps of this conversation are left out, to save room.)"},
                       Text{earlier_prompts({entries.begin(), kept}, compaction.prompt, room / 6)},
                       Text{drops_plan ? within_tokens(plan->message.text(), room / 3) : ""},
                       Text{lasting_results({entries.begin(), kept}, request.tools, room / 5)},
                       Text{summary.empty() ? carried : "A summary of them:\n" + summary}}},
          .kind = Entry::Kind::summary,
          .compaction = compaction};
}

}  // namespace tenon
