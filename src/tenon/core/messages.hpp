// The messages of a request. Each request extends the previous one, so they share their messages,
// and values computed from them can be cached.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <vector>

#include "tenon/core/message.hpp"

namespace tenon {

/// A copy-on-write list: copies share their messages, but editing one does not change the others. A
/// list and its copies must be used by one thread at a time.
class Messages {
  using Items = std::vector<std::shared_ptr<Message>>;

 public:
  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming)
    using value_type = Message;
    using difference_type = std::ptrdiff_t;
    // NOLINTEND(readability-identifier-naming)

    Iterator() = default;
    explicit Iterator(Items::const_iterator place) : place_(place) {}
    const Message& operator*() const { return **place_; }
    Iterator& operator++() { return *this = Iterator(place_ + 1); }
    Iterator operator++(int) { return Iterator(place_++); }
    bool operator==(const Iterator&) const = default;

   private:
    Items::const_iterator place_;
  };

  Messages() = default;
  Messages(std::initializer_list<Message> messages) {
    for (const Message& message : messages) push_back(message);
  }

  Iterator begin() const { return Iterator(items_.begin()); }
  Iterator end() const { return Iterator(items_.end()); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  const Message& operator[](std::size_t index) const { return *items_.at(index); }
  const Message& back() const { return *items_.back(); }

  void push_back(Message message) {
    items_.push_back(std::make_shared<Message>(std::move(message)));
  }

  /// Valid until the list is next copied.
  Message& edit(std::size_t index) {
    std::shared_ptr<Message>& item = items_.at(index);
    if (item.use_count() > 1) item = std::make_shared<Message>(*item);
    return *item;
  }

  bool operator==(const Messages& other) const { return std::ranges::equal(*this, other); }

 private:
  template <class State>
  friend class MessageFold;

  Items items_;
};

}  // namespace tenon
