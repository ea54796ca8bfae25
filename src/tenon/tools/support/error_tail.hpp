#pragma once

#include <functional>
#include <string>
#include <thread>

#include "tenon/os/fd.hpp"

namespace tenon {

/// Keeps the end of what a program writes to standard error. It reads on a thread of its own.
class ErrorTail {
 public:
  /// `on_growth` is told the total size after each piece, on that thread.
  explicit ErrorTail(std::size_t kept_bytes = 4000, std::function<void(std::size_t)> on_growth = {})
      : kept_bytes_(kept_bytes), on_growth_(std::move(on_growth)) {}

  int fd() const { return pipe_.write.get(); }

  /// Call it once, after the program has ended.
  std::string finish();

 private:
  void read(const std::stop_token& stop);

  std::size_t kept_bytes_;
  std::function<void(std::size_t)> on_growth_;
  Pipe pipe_ = make_pipe();
  Pipe ended_ = make_pipe();
  std::string text_;
  std::jthread reader_{[this](const std::stop_token& stop) { read(stop); }};
};

}  // namespace tenon
