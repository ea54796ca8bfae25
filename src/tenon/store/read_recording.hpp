#pragma once

#include "tenon/core/event.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

inline constexpr std::size_t kMaxSessionFileBytes = 1'000'000'000;

/// Reads every intact record of a session file, and warns if some are damaged. Throws Error if the
/// file is unreadable or of a later version.
Recording read_recording(const fs::path& path, const EventSink& emit = {});

/// The same for a file's content. The result has no id.
Recording parse_recording(std::string_view text);

}  // namespace tenon
