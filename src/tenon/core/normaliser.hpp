#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "tenon/core/messages.hpp"

namespace tenon {

/// Makes messages that every service accepts out of any history, however damaged. After each `add`:
///  - The first message is the user's, and roles alternate.
///  - Each call has exactly one result, at the start of the next message, in call order.
///  - No result lacks its call, and no block or message is empty.
///  - Call ids are unique; ids and names are letters, digits, `_` and `-`.
///  - Every call's arguments are a JSON object, and all text is valid UTF-8.
/// A plain value.
class Normaliser {
 public:
  void add(const Message& message, bool is_note = false);
  const Messages& messages() const { return messages_; }

 private:
  /// Where to put a call's result when it arrives.
  struct Slot {
    std::string original_id;
    std::size_t message;
    std::size_t block;
  };

  Message& last() { return messages_.edit(messages_.size() - 1); }
  void append(Role role, Block block);
  void add_reply(const Message& reply);
  std::optional<Block> valid_block(const Block& block);
  void await_results(const std::vector<const ToolCall*>& calls);
  void place_result(const ToolResult& result);
  std::string unique_id(const std::string& wanted);

  Messages messages_;
  std::vector<Slot> open_;
  std::unordered_set<std::string> ids_;
};

}  // namespace tenon
