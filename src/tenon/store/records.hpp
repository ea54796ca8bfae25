// The lines of a session file, as docs/formats.md describes them. Pure.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tenon/core/entry.hpp"
#include "tenon/core/json.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

inline constexpr int kSessionVersion =
    2;  ///< It only adds to version 1, so one reader serves both.

/// `fields` with the version, the type and a checksum, as one line. Secrets are masked.
std::string record_line(std::string_view type, Json fields, const Redactor& redactor);

/// Visits each intact record, and returns the number of damaged places. Throws Error for a record
/// of a later version.
std::size_t for_each_record(std::string_view text, const std::function<void(const Json&)>& visit);

Json entry_fields(const Entry& entry);
Entry read_entry(const Json& record);

/// The steps are left out: the entries hold them.
Json ending_fields(const TaskState& task);
void read_ending(const Json& record, TaskState& task);

Json progress_fields(const CheckProgress& progress);
CheckProgress read_progress(const Json& record);

Json spending_fields(const Spending& spent);
Spending read_spending(const Json& record);

}  // namespace tenon
