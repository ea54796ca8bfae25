#include "tenon/store/session_summary.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/records.hpp"

namespace tenon {
namespace {

constexpr int kCacheVersion = 1;
constexpr std::size_t kMaxEndBytes = 1'000'000;

/// Returns the complete lines among the first or last `size` bytes.
std::string end_of(const Fd& file, bool is_start, std::size_t size) {
  const std::size_t total = status_of(file.get()).size;
  if (size >= total) return read_from_start(file.get(), total);
  seek_to(file.get(), is_start ? 0 : total - size);
  const std::string text = read_up_to(file.get(), size, "Cannot read a session");
  return is_start ? text.substr(0, text.rfind('\n') + 1)
                  : text.substr(std::min(text.find('\n'), text.size() - 1) + 1);
}

/// The first record of that type, or with no type the last record. Null if it is not near that end.
Json record_near_end(const Fd& file, std::string_view type) {
  Json found;
  for (std::size_t size = 4096; found.is_null() && size < 4 * kMaxEndBytes; size *= 4) {
    const std::string text = end_of(file, !type.empty(), size);
    const std::vector<std::string_view> lines = split_lines(text);
    for (const std::string_view line :
         type.empty() && !lines.empty() ? std::span(lines).last(1) : std::span(lines)) {
      for_each_record(line, [&](const Json& record) {
        if (found.is_null() && (type.empty() || string_member(record, "type") == type))
          found = record;
      });
      if (!found.is_null()) break;
    }
  }
  return found;
}

Json summary_json(const Json& first_task, std::int64_t tasks, const std::string& model,
                  const std::string& status, const std::string& latest) {
  return {{"started", string_member(first_task, "time")},
          {"goal", string_member(first_task, "goal")},
          {"tasks", tasks},
          {"model", model},
          {"status", status},
          {"latest", abbreviate(latest, 200)}};
}

/// Parses only the records that begin and end tasks.
Json scanned_summary(const Fd& file) {
  const std::string text = read_from_start(file.get(), kMaxSessionFileBytes);
  Json first;
  Json last;
  std::int64_t tasks = 0;
  std::string status = "interrupted";
  for (const std::string_view line : split_lines(text)) {
    const std::string_view start = line.substr(0, 40);
    if (!contains(start, R"("type":"task")") && !contains(start, R"("type":"done")")) continue;
    for_each_record(line, [&](const Json& record) {
      const std::string type = string_member(record, "type");
      if (type == "done") status = string_member(record, "status");
      if (type != "task") return;
      if (tasks++ == 0) first = record;
      last = record;
      status = "interrupted";
    });
  }
  return summary_json(first, tasks, string_member(last, "model"), tasks == 0 ? "empty" : status,
                      string_member(last, "goal"));
}

}  // namespace

SessionSummary SessionSummaries::of(const fs::path& session) {
  Json json;
  try {
    const Fd file = open_for_reading(session);
    const Json last = record_near_end(file, "");
    const Json first = last.contains("tasks") ? record_near_end(file, "task") : Json();
    const FileStatus status = status_of(file.get());
    json = first.is_null()
               ? cached(fmt::format("{} {} {}", session.stem().string(), status.size,
                                    nanoseconds(status.modified)),
                        [&] { return scanned_summary(file); })
               : summary_json(first, integer_member(last, "tasks"), string_member(last, "model"),
                              string_member(last, "status"), string_member(last, "latest"));
    if (first.is_null() && member(json, "status") == "interrupted" && is_session_in_use(session))
      json["status"] = "running";
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::storage, error.what());
  }
  return {session.stem(),
          string_member(json, "started"),
          string_member(json, "goal"),
          static_cast<std::size_t>(integer_member(json, "tasks")),
          string_member(json, "model"),
          string_member(json, "status"),
          string_member(json, "latest")};
}

Json SessionSummaries::cached(const std::string& key, const std::function<Json()>& compute) {
  if (!cached_) {
    cached_.emplace();
    const std::string text =
        path_exists(cache_file_)
            ? read_from_start(open_for_reading(cache_file_).get(), kMaxSessionFileBytes)
            : "";
    for (const std::string_view line : split_lines(text)) {
      const Json entry = json_or_null(line);
      if (integer_member(entry, "version") == kCacheVersion)
        cached_->emplace(string_member(entry, "key"), member(entry, "summary"));
    }
  }
  const auto known = cached_->find(key);
  has_new_ = has_new_ || known == cached_->end();
  Json summary = known == cached_->end() ? compute() : known->second;
  used_ += to_text({{"version", kCacheVersion}, {"key", key}, {"summary", summary}}) + "\n";
  return summary;
}

void SessionSummaries::save() const {
  try {
    if (has_new_) write_private_file(cache_file_, used_);
  } catch (const std::system_error&) {  // The next listing is merely slower.
  }
}

bool is_session_in_use(const fs::path& session) {
  return !try_lock(open_for_reading(session), LockType::shared);
}

std::string workspace_of_session(const fs::path& session) {
  try {
    return string_member(record_near_end(open_for_reading(session), "session"), "workspace");
  } catch (const std::runtime_error&) {
    return "";
  }
}

}  // namespace tenon
