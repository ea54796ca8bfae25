#include "tenon/store/session_copy.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/records.hpp"
#include "tenon/store/session_images.hpp"

namespace tenon {
namespace {

/// A task's record comes just before its prompt, so it goes with that entry.
std::size_t bytes_before_entry(std::string_view text, std::int64_t number) {
  std::size_t kept = 0;
  bool is_reached = false;
  for (const std::string_view line : split_lines(text)) {
    bool begins_task = false;
    for_each_record(line, [&](const Json& record) {
      const std::string type = string_member(record, "type");
      begins_task = type == "task";
      is_reached = is_reached || (type == "entry" && integer_member(record, "number") >= number);
    });
    if (is_reached) break;
    if (!begins_task) kept = static_cast<std::size_t>(line.end() - text.begin());
  }
  return kept;
}

/// Images never change, so links will do.
void link_images(const fs::path& source, const fs::path& target) {
  const fs::path folder = image_folder_of(target);
  for (const fs::path& image : newest_first(image_folder_of(source))) {
    make_private_folders(folder);
    std::error_code unsupported;
    fs::create_hard_link(image, folder / image.filename(), unsupported);
    if (unsupported) fs::copy_file(image, folder / image.filename());
  }
}

}  // namespace

void copy_session(const fs::path& source, const Recording& recording, const SessionCopy& copy,
                  const fs::path& target, const Redactor& redactor) {
  try {
    std::string text = read_small_file(source, kMaxSessionFileBytes).value_or("");
    if (copy.end) text.resize(bytes_before_entry(text, *copy.end));
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    const std::size_t counted = parse_recording(text).spending.size();
    text += record_line("fork", {{"from", recording.id}, {"abandoned", copy.abandoned_changes}},
                        redactor);
    for (const Spending& spent :
         std::span(recording.spending).subspan(std::min(counted, recording.spending.size())))
      text += record_line("usage", spending_fields(spent), redactor);
    link_images(source, target);
    write_private_file(target, text);
  } catch (const std::system_error& error) {
    throw task_error(ErrorKind::storage, "The session can't be copied. {}", error.what());
  }
}

}  // namespace tenon
