#include "tenon/tools/support/seen_files.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "tenon/tools/support/text_file.hpp"

namespace tenon {

// By content: times change on a mere `touch`, and stay on a `cp -p`.
std::size_t SeenFiles::fingerprint(int fd) {
  auto hash = status_of(fd).size;
  if (hash > kMaxTextFileBytes) return hash;  // No tool replaces it anyway.
  std::array<char, 65536> buffer;
  for (std::size_t offset = 0;;) {
    const std::size_t size = read_at(fd, offset, buffer, "Cannot read the file");
    if (size == 0) return hash;
    hash = hash * 31 + std::hash<std::string_view>()({buffer.data(), size});
    offset += size;
  }
}

void SeenFiles::remember(const std::string& name, int fd, Span part) {
  const std::size_t content = fingerprint(fd);
  const std::lock_guard lock(remembering_);
  Seen& seen = seen_[name];
  if (std::exchange(seen.fingerprint, content) != content) seen.parts.clear();
  if (part.start == part.end) return;
  std::erase_if(seen.parts, [&](Span other) {
    const bool touches = other.start <= part.end && part.start <= other.end;
    if (touches) part = {std::min(part.start, other.start), std::max(part.end, other.end)};
    return touches;
  });
  seen.parts.insert(std::ranges::upper_bound(seen.parts, part.start, {}, &Span::start), part);
}

void SeenFiles::remember_change(const std::string& name, int fd) {
  seen_[name].fingerprint = fingerprint(fd);
}

void SeenFiles::follow_edit(const std::string& name, std::string_view before,
                            std::string_view after) {
  if (!knows(name)) return;
  const auto start =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  std::size_t old_end = before.size();
  std::size_t new_end = after.size();
  for (; std::min(old_end, new_end) > start && before[old_end - 1] == after[new_end - 1]; --old_end)
    --new_end;
  // A part that ends or starts among the changes shrinks, since their places are not known.
  for (Span& part : seen_[name].parts) {
    if (part.start > start) part.start = std::max(part.start, old_end) - old_end + new_end;
    if (part.end != kWhole.end)
      part.end = part.end >= old_end ? part.end - old_end + new_end : std::min(part.end, start);
    part.end = std::max(part.start, part.end);
  }
}

void SeenFiles::begin_sub_agent() {
  const std::lock_guard lock(remembering_);
  if (sub_agents_++ == 0) parents_ = std::exchange(seen_, {});
}

void SeenFiles::end_sub_agent() {
  const std::lock_guard lock(remembering_);
  if (--sub_agents_ == 0) seen_ = std::exchange(parents_, {});
}

}  // namespace tenon
