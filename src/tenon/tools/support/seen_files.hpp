#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "tenon/tools/support/text_match.hpp"

namespace tenon {

/// What each file held when the model last saw it, and which parts it saw. So it can't overwrite by
/// mistake a later change, or lines that it never read. The descriptors are open for reading, and
/// their offsets stay. `remember` may be called on several threads.
class SeenFiles {
 public:
  static constexpr Span kWhole{0, SIZE_MAX};

  struct Seen {
    std::size_t fingerprint = 0;
    std::vector<Span> parts;
  };
  using Record = std::map<std::string, Seen>;

  /// `part` is in the file's text, as UTF-8 with LF. It may be empty.
  void remember(const std::string& name, int fd, Span part);
  /// After the model's own change, the parts that it has seen still count.
  void remember_change(const std::string& name, int fd);
  /// Moves those parts with their text. Both texts are whole, and have LF.
  void follow_edit(const std::string& name, std::string_view before, std::string_view after);
  void clear() { seen_.clear(); }
  const Record& record() const { return seen_; }
  /// For a model whose history has gone back to when that was the record.
  void go_back_to(Record earlier) { seen_ = std::move(earlier); }

  /// Each agent may replace only what it has read itself. Sub-agents that overlap only read, so
  /// they can share one record. These may be called on several threads.
  void begin_sub_agent();
  void end_sub_agent();

  bool knows(const std::string& name) const { return seen_.contains(name); }
  /// False for a file that was never seen.
  bool has_changed(const std::string& name, int fd) const {
    return knows(name) && seen_.at(name).fingerprint != fingerprint(fd);
  }
  /// In order, with gaps between them.
  std::vector<Span> parts_of(const std::string& name) const {
    return knows(name) ? seen_.at(name).parts : std::vector<Span>();
  }

 private:
  static std::size_t fingerprint(int fd);

  std::mutex remembering_;
  Record seen_;
  Record parents_;  ///< While sub-agents run.
  int sub_agents_ = 0;
};

}  // namespace tenon
