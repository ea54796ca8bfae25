#include "tenon/os/sse.hpp"

#include <utility>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {

void SseParser::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    if (std::exchange(after_carriage_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    const std::size_t end = bytes.find_first_of("\r\n");
    line_ += bytes.substr(0, end);
    if (line_.size() + data_.size() > kMaxEventBytes) {
      throw Error(ErrorKind::provider, "The server sent an event that exceeds the limit of " +
                                           human_size(kMaxEventBytes) + ".");
    }
    if (end == std::string_view::npos) return;
    after_carriage_return_ = bytes[end] == '\r';
    bytes.remove_prefix(end + 1);
    end_line();
  }
}

void SseParser::finish() { feed("\r\n\r\n"); }

void SseParser::end_line() {
  const std::string whole = std::exchange(line_, {});
  std::string_view line = without_bom(whole);
  if (line.empty() && !data_.empty()) {
    data_.pop_back();
    sink_(std::exchange(data_, {}));
  } else if (line.starts_with("data:")) {
    line.remove_prefix(line.starts_with("data: ") ? 6 : 5);
    data_.append(line).push_back('\n');
  }
}

}  // namespace tenon
