#pragma once

#include "tenon/core/messages.hpp"

namespace tenon {

/// A fold over one list after another, which goes on from where the new one parts from the last.
/// Not thread-safe.
template <class State>
class MessageFold {
 public:
  /// `step(before, message)` gives the state after a message. The first is `State{}`.
  template <class Step>
  State over(const Messages& messages, const Step& step) {
    const Messages::Items& items = messages.items_;
    const auto parting = std::mismatch(known_.begin(), known_.end(), items.begin(), items.end());
    known_.erase(parting.first, known_.end());
    states_.resize(known_.size() + 1);
    for (auto item = parting.second; item != items.end(); ++item) {
      states_.push_back(step(states_.back(), **item));
      known_.push_back(*item);
    }
    return states_.back();
  }

 private:
  Messages::Items known_;  ///< Held, so that none is edited, and no other takes its address.
  std::vector<State> states_;
};

}  // namespace tenon
