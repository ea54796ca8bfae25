#pragma once

#include <optional>
#include <string_view>

namespace tenon {

/// Decides which actions run without a question.
enum class Mode { read_only, ask, automatic };

std::string_view name_of(Mode mode);
std::optional<Mode> mode_named(std::string_view name);

}  // namespace tenon
