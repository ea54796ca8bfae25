// The history of a conversation, and the view of it that a model gets.
#pragma once

#include <span>
#include <vector>

#include "tenon/core/message.hpp"

namespace tenon {

/// A message, and what tenon keeps about it for itself. Only `message` ever reaches a model.
struct Entry {
  Message message;
  Usage usage = {};  ///< Of the request that this reply answered.
};

/// Only grows, so that each request extends the last. Not thread-safe.
class Transcript {
 public:
  void append(Entry entry) { entries_.push_back(std::move(entry)); }

  /// Valid until the next append.
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

/// Makes messages that every service accepts out of any history, however damaged. Pure.
///  - The first message is the user's, and roles alternate.
///  - Each call has exactly one result, at the start of the next message, in call order.
///  - No result lacks its call, and no block or message is empty.
///  - Call ids are unique; ids and names are letters, digits, `_` and `-`.
///  - Every call's arguments are a JSON object, and all text is valid UTF-8.
std::vector<Message> normalise(std::span<const Entry> history);

}  // namespace tenon
