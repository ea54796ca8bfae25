#pragma once

#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;

namespace tenon {

/// Computes a SHA-256 hash incrementally. Not thread-safe.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);

  /// Returns the hash in lower-case hex. Nothing may be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<SHA256state_st, void (*)(SHA256state_st*)> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace tenon
