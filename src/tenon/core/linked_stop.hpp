#pragma once

#include <stop_token>

namespace tenon {

/// A stop token that is stopped when one of two others is, or on request. Thread-safe.
class LinkedStop {
 public:
  explicit LinkedStop(const std::stop_token& first, const std::stop_token& second = {})
      : first_(first, Forward{source_}), second_(second, Forward{source_}) {}

  std::stop_token token() const { return source_.get_token(); }
  void request_stop() { source_.request_stop(); }

 private:
  struct Forward {
    std::stop_source source;
    void operator()() const { std::stop_source(source).request_stop(); }
  };

  std::stop_source source_;
  std::stop_callback<Forward> first_;
  std::stop_callback<Forward> second_;
};

}  // namespace tenon
