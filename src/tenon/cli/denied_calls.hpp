#pragma once

#include <string>
#include <vector>

#include "tenon/core/event.hpp"

namespace tenon::cli {

/// Collects the calls of a run that were denied, to report them at its end. Not thread-safe.
class DeniedCalls {
 public:
  void notice(const Event& event);
  /// With the rules that would allow them. "" if there were none.
  std::string summary() const;

 private:
  std::size_t count_ = 0;
  std::vector<std::string> rules_;
  std::vector<std::string> other_reasons_;
};

}  // namespace tenon::cli
