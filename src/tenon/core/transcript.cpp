#include "tenon/core/transcript.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool is_summary(const Entry& entry) { return entry.kind == Entry::Kind::summary; }

/// For an entry that is older than the summary, and stays.
void adapt_to_summary(Entry& entry, const Compaction& compaction) {
  std::erase_if(entry.message.blocks, [](const Block& block) {
    const auto* thought = std::get_if<Reasoning>(&block);
    return thought != nullptr && !thought->signature.empty() && thought->field != kReasoningDetails;
  });
  for (Block& block : entry.message.blocks) {
    auto* result = std::get_if<ToolResult>(&block);
    if (result == nullptr || compaction.max_result_bytes == 0) continue;
    if (result->content.size() > compaction.max_result_bytes)
      result->facts.shows_short_code = false;
    result->content = keep_ends(result->content, compaction.max_result_bytes,
                                "\n[Cut here, for lack of room. Ask for less at a time.]\n");
  }
}

Normaliser normalised(std::span<const Entry> history) {
  Normaliser normaliser;
  for (const Entry& entry : history) normaliser.add(entry.message, entry.is_from_tenon());
  return normaliser;
}

/// The last entry's number is not enough: a damaged file's records may be out of order, and a new
/// entry must not get a number that a summary replaces.
std::int64_t highest_number(std::span<const Entry> history) {
  std::int64_t highest = 0;
  for (const Entry& entry : history)
    highest = std::max({highest, entry.number, entry.compaction.keep_from - 1});
  return highest;
}

bool is_restart(const Entry& entry) { return entry.kind == Entry::Kind::restart; }

std::vector<Entry> without_failed_attempts(std::vector<Entry> history) {
  if (std::ranges::none_of(history, is_restart)) return history;
  std::vector<Entry> kept;
  for (Entry& entry : history) {
    if (is_restart(entry))
      std::erase_if(kept, [&](const Entry& earlier) {
        return earlier.number > entry.compaction.prompt &&
               earlier.kind != Entry::Kind::interjection;
      });
    kept.push_back(std::move(entry));
  }
  return kept;
}

}  // namespace

Transcript::Transcript(std::vector<Entry> history, Journal* journal)
    : entries_(without_failed_attempts(std::move(history))),
      last_number_(highest_number(entries_)),
      journal_(journal),
      view_(std::ranges::any_of(entries_, is_summary) ? normalised(visible_entries(entries_))
                                                      : normalised(entries_)) {}

void Transcript::append(Entry entry) {
  entry.number = ++last_number_;
  entries_.push_back(std::move(entry));
  if (is_restart(entries_.back())) entries_ = without_failed_attempts(std::move(entries_));
  const Entry& added = entries_.back();
  if (is_summary(added) || is_restart(added)) {
    view_ = normalised(visible_entries(entries_));
  } else {
    view_.add(added.message, added.is_from_tenon());
  }
  if (journal_ != nullptr) journal_->add(added);
}

std::vector<Entry> visible_entries(std::span<const Entry> history) {
  const auto summary = std::find_if(history.rbegin(), history.rend(), is_summary);
  if (summary == history.rend()) return {history.begin(), history.end()};
  return visible_entries(history, *summary);
}

std::vector<Entry> visible_entries(std::span<const Entry> history, const Entry& summary) {
  const Compaction& compaction = summary.compaction;
  std::vector<Entry> visible = {summary};
  for (const Entry& entry : history) {
    if (is_summary(entry) ||
        (entry.number < compaction.keep_from && !entry.is_instruction_of(compaction.prompt)))
      continue;
    visible.push_back(entry);
    if (entry.number < summary.number) adapt_to_summary(visible.back(), compaction);
  }
  return visible;
}

Messages normalise(std::span<const Entry> history) { return normalised(history).messages(); }

}  // namespace tenon
