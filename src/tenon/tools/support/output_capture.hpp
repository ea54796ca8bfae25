#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tenon/core/tool.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/tools/support/saved_outputs.hpp"

namespace tenon {

/// Keeps the head and the tail of output of any length in bounded memory, and what is too long for
/// a result in a file. Borrows `outputs`. Not thread-safe.
class OutputCapture {
 public:
  OutputCapture(std::size_t max_bytes, const SavedOutputs& outputs)
      : max_bytes_(max_bytes), outputs_(outputs) {}

  void add(std::string_view bytes);

  bool is_empty() const { return total_ == 0; }

  /// Valid UTF-8 of at most `max_bytes`, and a notice where something is left out. Call it once.
  std::string finish(const Context& context);

 private:
  void save(std::string_view bytes);
  std::string where_the_rest_is();

  std::size_t max_bytes_;
  const SavedOutputs& outputs_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
  std::optional<SavedOutputs::File> file_;
  std::size_t saved_ = 0;
  std::optional<Sha256> hash_;
  std::string save_error_;
};

}  // namespace tenon
