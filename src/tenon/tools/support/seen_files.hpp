#pragma once

#include <map>
#include <mutex>
#include <string>

namespace tenon {

/// What each file held when the model last saw it, so that it can't overwrite a later change by
/// mistake. The descriptors are open for reading, and their offsets stay. `remember` may be called
/// on several threads.
class SeenFiles {
 public:
  void remember(const std::string& name, int fd) {
    const std::size_t content = fingerprint(fd);
    const std::lock_guard lock(remembering_);
    seen_[name] = content;
  }
  /// Used when control passes to another agent.
  void swap(SeenFiles& other) { seen_.swap(other.seen_); }

  bool knows(const std::string& name) const { return seen_.contains(name); }

  /// False for a file that was never seen.
  bool has_changed(const std::string& name, int fd) const {
    return knows(name) && seen_.at(name) != fingerprint(fd);
  }

 private:
  static std::size_t fingerprint(int fd);

  std::mutex remembering_;
  std::map<std::string, std::size_t> seen_;
};

}  // namespace tenon
