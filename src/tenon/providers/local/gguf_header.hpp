#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tenon {

/// Builds the start of a GGUF file of version 3. Not thread-safe.
class GgufHeader {
 public:
  static constexpr std::size_t kAlignment = 32;  ///< Of the header's end, and of each tensor.
  enum class TensorType : std::uint32_t { f32 = 0, bf16 = 30 };

  static std::size_t aligned(std::size_t size) {
    return (size + kAlignment - 1) / kAlignment * kAlignment;
  }

  void add_count(const std::string& key, std::uint32_t value);
  void add_real(const std::string& key, float value);
  void add_flag(const std::string& key, bool value);
  void add_text(const std::string& key, const std::string& value);
  void add_texts(const std::string& key, const std::vector<std::string>& values);
  void add_integers(const std::string& key, const std::vector<std::int32_t>& values);

  /// `shape` has the rows first. The tensors' data must follow the header in the same order.
  void add_tensor(const std::string& name, const std::vector<std::uint64_t>& shape, TensorType type,
                  std::size_t bytes);

  std::string bytes() const;

 private:
  void begin_value(const std::string& key, std::uint32_t type);

  std::string values_;
  std::string tensors_;
  std::uint64_t value_count_ = 0;
  std::uint64_t tensor_count_ = 0;
  std::uint64_t data_size_ = 0;
};

}  // namespace tenon
