#include "tenon/providers/local/gguf_header.hpp"

#include <array>
#include <bit>

namespace tenon {
namespace {

static_assert(std::endian::native == std::endian::little);

enum GgufValueType : std::uint32_t { kUint32 = 4, kInt32, kFloat32, kBool, kString, kArray };

template <class Number>
void put_number(std::string& bytes, Number number) {
  bytes.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

void put_string(std::string& bytes, const std::string& text) {
  put_number<std::uint64_t>(bytes, text.size());
  bytes += text;
}

}  // namespace

void GgufHeader::begin_value(const std::string& key, std::uint32_t type) {
  ++value_count_;
  put_string(values_, key);
  put_number(values_, type);
}

void GgufHeader::add_count(const std::string& key, std::uint32_t value) {
  begin_value(key, kUint32);
  put_number(values_, value);
}

void GgufHeader::add_real(const std::string& key, float value) {
  begin_value(key, kFloat32);
  put_number(values_, value);
}

void GgufHeader::add_flag(const std::string& key, bool value) {
  begin_value(key, kBool);
  put_number(values_, value);
}

void GgufHeader::add_text(const std::string& key, const std::string& value) {
  begin_value(key, kString);
  put_string(values_, value);
}

void GgufHeader::add_texts(const std::string& key, const std::vector<std::string>& values) {
  begin_value(key, kArray);
  put_number(values_, kString);
  put_number<std::uint64_t>(values_, values.size());
  for (const std::string& value : values) put_string(values_, value);
}

void GgufHeader::add_integers(const std::string& key, const std::vector<std::int32_t>& values) {
  begin_value(key, kArray);
  put_number(values_, kInt32);
  put_number<std::uint64_t>(values_, values.size());
  for (const std::int32_t value : values) put_number(values_, value);
}

void GgufHeader::add_tensor(const std::string& name, const std::vector<std::uint64_t>& shape,
                            TensorType type, std::size_t bytes) {
  ++tensor_count_;
  put_string(tensors_, name);
  put_number(tensors_, static_cast<std::uint32_t>(shape.size()));
  for (std::size_t i = shape.size(); i > 0; --i) put_number(tensors_, shape[i - 1]);
  put_number(tensors_, type);
  put_number(tensors_, data_size_);
  data_size_ += aligned(bytes);
}

std::string GgufHeader::bytes() const {
  std::string all = "GGUF";
  put_number<std::uint32_t>(all, 3);
  put_number(all, tensor_count_);
  put_number(all, value_count_);
  all.append(values_).append(tensors_).resize(aligned(all.size()));
  return all;
}

}  // namespace tenon
