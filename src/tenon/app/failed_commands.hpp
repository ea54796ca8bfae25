#pragma once

#include <string>
#include <vector>

#include "tenon/core/interceptor.hpp"

namespace tenon {

/// Remembers the commands whose latest run failed, since a model may claim success all the same.
/// Not thread-safe.
class FailedCommands {
 public:
  /// Borrows this.
  Interceptor interceptor();
  void clear() { failures_.clear(); }

  /// For the user, or "" if there is nothing to say.
  std::string report() const;

 private:
  struct Failure {
    std::string command;
    std::optional<int> exit_code;
  };

  std::vector<Failure> failures_;  ///< The latest comes last.
};

}  // namespace tenon
