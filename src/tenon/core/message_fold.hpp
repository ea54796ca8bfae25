#pragma once

#include <algorithm>

#include "tenon/core/messages.hpp"

namespace tenon {

/// A cached fold over a list of messages. It recomputes only from the first message that differs
/// from the previous list. Not thread-safe.
template <class State>
class MessageFold {
 public:
  /// `step(before, message)` gives the state after a message. The first is `State{}`.
  template <class Step>
  State over(const Messages& messages, const Step& step) {
    const Messages::Items& items = messages.items_;
    const auto first_change =
        std::mismatch(known_.begin(), known_.end(), items.begin(), items.end());
    known_.erase(first_change.first, known_.end());
    states_.resize(known_.size() + 1);
    for (auto item = first_change.second; item != items.end(); ++item) {
      states_.push_back(step(states_.back(), **item));
      known_.push_back(*item);
    }
    return states_.back();
  }

 private:
  Messages::Items known_;  ///< Owning them prevents edits and reuse of their addresses.
  std::vector<State> states_;
};

}  // namespace tenon
