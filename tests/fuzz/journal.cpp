// A line that is a JSON object with no `sum` is written as a sound record, since no fuzzer would
// find the checksum. Any other line goes into the session's file as it is.
#include <fmt/format.h>

#include <cmath>

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/transcript.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/records.hpp"

namespace tenon::fuzz {
namespace {

/// Only tenon writes sound records, and none of its numbers is near to overflowing.
bool has_modest_numbers(const Json& value) {
  if (value.is_number()) return std::abs(value.get<double>()) < 1e12;
  return !value.is_structured() || std::all_of(value.begin(), value.end(), has_modest_numbers);
}

std::string session_text(std::string_view input) {
  std::string text;
  for (const std::string_view line : split_lines(input)) {
    const Json fields = try_parse_json(line).value_or(Json());
    const bool is_record =
        fields.is_object() && !fields.contains("sum") && has_modest_numbers(fields);
    text += is_record ? record_line("entry", fields, {}) : std::string(line);
  }
  return text;
}

std::optional<Recording> recording_of(std::string_view text) {
  const Fd file = memory_file();
  write_all(file.get(), text, "write");
  try {
    return read_recording(fmt::format("/proc/self/fd/{}", file.get()));
  } catch (const Error& error) {
    require(contains(error.what(), "A later tenon"), "only a later version is refused");
    return std::nullopt;
  }
}

void check_record_after(const std::string& text, const Entry& entry) {
  Json last;
  const Json fields = entry_fields(entry);
  for_each_record(text + record_line("entry", fields, {}), [&](const Json& read) { last = read; });
  require(entry_fields(read_entry(last)) == fields, "a record is read back, whatever is before it");
}

void check_pairing(const Messages& messages) {
  Role role = Role::user;
  std::vector<const ToolCall*> open;
  for (const Message& message : messages) {
    require(message.role == role && !message.blocks.empty(), "roles alternate");
    require_valid_text(message);
    require(std::ranges::equal(open, message.all<ToolResult>(), {}, &ToolCall::id,
                               &ToolResult::call_id),
            "each call has its result in the next message");
    open = message.all<ToolCall>();
    role = role == Role::user ? Role::assistant : Role::user;
  }
  require(open.empty(), "the last call has a result");
}

}  // namespace

void journal(std::string_view input) {
  const std::string text = session_text(input);
  const std::optional<Recording> recording = recording_of(text);
  if (!recording) return;
  Transcript transcript(recording->entries);
  transcript.append({{Role::user, {Text{make_valid_utf8(input)}}}, Entry::Kind::prompt});
  check_record_after(text, transcript.entries().back());
  check_record_after("", transcript.entries().front());
  const Messages& messages = transcript.messages();
  require(messages == normalise(visible_entries(transcript.entries())), "the view is kept up");
  check_pairing(messages);
  if (!messages.empty()) require_sendable({"", messages});
}

}  // namespace tenon::fuzz
