// Parsers of images and web pages get hostile input, so they run in a process of their own: the
// helper program, entered before `main`. That process can open no file and no connection.
#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>

namespace tenon {

struct Converter {
  static constexpr std::chrono::seconds kMaxTime{30};
  static constexpr std::size_t kMaxMemory = 1'500'000'000;
  static constexpr std::size_t kMaxBytes = 100'000'000;  ///< Of its input, and of its output.

  std::string_view name;
  /// It may throw an exception with a message. It runs before static objects are constructed.
  std::string (*convert)(std::string_view input);

  /// Converts in a new process of `helper`. Throws ToolError or Interrupted. Thread-safe.
  std::string run(std::string_view input, const std::string& helper,
                  const std::stop_token& stop) const;

  /// Call this from a `TENON_BEFORE_MAIN` function. It does not return if `run` started the
  /// process.
  void serve_if_asked(int argc, char** argv) const;
};

}  // namespace tenon
