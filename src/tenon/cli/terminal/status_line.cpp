#include "tenon/cli/terminal/status_line.hpp"

#include <utility>

namespace tenon::cli {
namespace {

Mode mode_after(Mode mode) {
  if (mode == Mode::ask) return Mode::edit;
  if (mode == Mode::edit) return Mode::automatic;
  return mode == Mode::automatic ? Mode::plan : Mode::ask;
}

}  // namespace

void StatusLine::set(Mode mode, std::string figures) {
  const std::lock_guard lock(mutex_);
  mode_ = mode;
  figures_ = std::move(figures);
}

void StatusLine::choose_next_mode() {
  const std::lock_guard lock(mutex_);
  if (!figures_.empty()) chosen_ = mode_after(chosen_.value_or(mode_));
}

std::optional<Mode> StatusLine::take_chosen_mode() {
  const std::lock_guard lock(mutex_);
  mode_ = chosen_.value_or(mode_);
  return std::exchange(chosen_, {});
}

StyledLines StatusLine::rows() const {
  const std::lock_guard lock(mutex_);
  if (figures_.empty()) return {};
  const Mode mode = chosen_.value_or(mode_);
  const std::string_view unasked = is_read_only(mode) ? style::kCyan : style::kYellow;
  return {StyledLine(name_of(mode), mode == Mode::ask ? style::kDim : unasked)
              .add(" · " + figures_, style::kDim)};
}

}  // namespace tenon::cli
