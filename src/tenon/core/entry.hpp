#pragma once

#include <cstdint>

#include "tenon/core/message.hpp"

namespace tenon {

/// What a summary replaces. Entries are identified by number, so a lost one shifts no others.
struct Compaction {
  std::int64_t keep_from = 0;  ///< The summary replaces every entry before this one,
  std::int64_t prompt =
      0;  ///< except this one, the current prompt, and the interjections after it.
  std::size_t max_result_bytes = 0;  ///< If not 0, the results that are kept are cut to this.
  std::int64_t lowered_window = 0;   ///< If not 0, what an overflow had lowered the window to.
};

/// A message and its metadata. Only `message` is ever sent to a model.
struct Entry {
  enum class Kind {
    prompt,
    reply,
    result,
    note,  ///< From tenon to the model.
    summary,
    interjection,  ///< What the user said during a task. A compaction keeps it like a prompt.
    plan,          ///< What the user has approved. A compaction keeps the latest.
    /// A new attempt. Of the entries after `compaction.prompt`, only the user's words stay.
    restart,
  };

  Message message;
  Kind kind = Kind::note;
  Usage usage = {};            ///< For a reply: of the request that it answered.
  bool cut_off = false;        ///< For a reply: its calls were not run.
  Compaction compaction = {};  ///< For a summary or a restart.
  std::int64_t number = 0;     ///< Rises from 1 through a session.

  bool is_from_tenon() const {
    return kind == Kind::note || kind == Kind::summary || kind == Kind::restart;
  }

  /// Whether these are the user's words in the task whose prompt has that number.
  bool is_instruction_of(std::int64_t prompt) const {
    return number == prompt || (kind == Kind::interjection && number > prompt);
  }
};

}  // namespace tenon
