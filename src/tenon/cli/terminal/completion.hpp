#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tenon::cli {

/// What the last word could be replaced with.
struct Completions {
  std::size_t typed_bytes = 0;  ///< The size of that word.
  std::vector<std::string> words = {};
};

using Completer = std::function<Completions(std::string_view before_cursor)>;

/// What Tab does. If it can't choose, it lists the words, and each further Tab takes the next. Not
/// thread-safe.
class Completion {
 public:
  struct Edit {
    std::size_t erased_bytes = 0;  ///< Before the cursor.
    std::string inserted = {};
    std::string listing = {};
  };

  explicit Completion(Completer complete) : complete_(std::move(complete)) {}
  Edit press_tab(const std::string& before_cursor);

 private:
  Completer complete_;
  Completions listed_;
  std::size_t next_ = 0;
  std::string expected_;  ///< The text as the latest Tab has left it.
};

}  // namespace tenon::cli
