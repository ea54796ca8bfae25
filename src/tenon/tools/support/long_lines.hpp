#pragma once

#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Reads what surrounds a match in a long line, with bounded memory. It reads a file once, if its
/// matches come in order. Borrows the environment. Not thread-safe.
class LongLineReader {
 public:
  LongLineReader(const ToolEnvironment& env, std::string encoding)
      : env_(env), encoding_(std::move(encoding)) {}

  /// `byte` counts from 0 in the line, as UTF-8. Returns "" if the file can't be read that far.
  std::string around(std::string_view path, std::size_t line, std::size_t byte,
                     const std::stop_token& stop);

 private:
  std::string take_from_line(std::size_t bytes);

  const ToolEnvironment& env_;
  std::string encoding_;
  std::string path_;
  std::optional<TextStream> stream_;
  std::size_t line_ = 1;
};

}  // namespace tenon
