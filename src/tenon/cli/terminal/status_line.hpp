#pragma once

#include <mutex>
#include <optional>

#include "tenon/cli/terminal/styled_text.hpp"
#include "tenon/core/mode.hpp"

namespace tenon::cli {

/// The row with the mode, the context and the cost. A mode that is chosen here takes effect only
/// when the session takes it, so passing through `plan` stops no job. Thread-safe.
class StatusLine {
 public:
  void set(Mode mode, std::string figures);
  void choose_next_mode();
  std::optional<Mode> take_chosen_mode();
  /// Empty until it has been set.
  StyledLines rows() const;

 private:
  mutable std::mutex mutex_;
  Mode mode_ = Mode::ask;
  std::optional<Mode> chosen_;
  std::string figures_;
};

}  // namespace tenon::cli
