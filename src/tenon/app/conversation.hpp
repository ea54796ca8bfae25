// What goes into a conversation, and what it has held. Plain values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/core/task.hpp"

namespace tenon {

/// Something that the model gets with a prompt.
struct Attachment {
  /// Without `content`: the path of a file or folder, which is read by a call like any other.
  std::string name;
  /// UTF-8 text, or the bytes of an image file.
  std::optional<std::string> content = {};
};

/// A task as its session has stored it, so secrets are masked. Compaction removes nothing here.
struct PastTask {
  std::string prompt;  ///< As it was given, before any command in it was expanded.
  TaskState state;
  /// The replies, the results and what the user said during the task, in order. Without images.
  std::vector<Message> messages = {};
};

enum class RewindScope { both, conversation, files };

}  // namespace tenon
