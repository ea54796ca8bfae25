#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// The allow rules that the user has chosen at questions in one workspace. Safe to share between
/// processes. Members throw Error, and leave a file alone that they can't read.
class SavedRules {
 public:
  static constexpr std::size_t kMaxRules = 2000;

  /// `folder` has the workspace's state.
  explicit SavedRules(const fs::path& folder) : file_(folder / "rules.json") {}

  std::vector<std::string> all() const;
  void add(const std::vector<std::string>& rules) const;
  void remove(const std::vector<std::string>& rules) const;

 private:
  void update(const std::function<void(std::vector<std::string>&)>& change) const;

  fs::path file_;
};

}  // namespace tenon
