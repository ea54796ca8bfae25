// The history of a conversation, and the view of it that a model gets.
#pragma once

#include <span>
#include <vector>

#include "tenon/core/journal.hpp"

namespace tenon {

/// Only grows, so that each request extends the last. Borrows the journal, if there is one, and
/// passes each new entry on to it. Not thread-safe.
class Transcript {
 public:
  explicit Transcript(std::vector<Entry> history = {}, Journal* journal = nullptr)
      : entries_(std::move(history)), journal_(journal) {}

  /// Gives the entry its number.
  void append(Entry entry);

  /// Valid until the next append.
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  Journal* journal_;
};

/// The history as its latest summary leaves it: that summary, the prompt that it keeps, and the
/// entries from where it ends. Reasoning that was signed over the old history is gone. Pure.
std::vector<Entry> visible_entries(std::span<const Entry> history);

/// Makes messages that every service accepts out of any history, however damaged. Pure.
///  - The first message is the user's, and roles alternate.
///  - Each call has exactly one result, at the start of the next message, in call order.
///  - No result lacks its call, and no block or message is empty.
///  - Call ids are unique; ids and names are letters, digits, `_` and `-`.
///  - Every call's arguments are a JSON object, and all text is valid UTF-8.
std::vector<Message> normalise(std::span<const Entry> history);

}  // namespace tenon
