// Changing bytes mostly breaks a line of JSON, and then reaches no code of ours. So most
// changes to such a line are to one of its values instead.
#include <cstdint>
#include <limits>
#include <random>

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace tenon::fuzz {
namespace {

class JsonMutator {
 public:
  JsonMutator(std::string_view text, unsigned seed)
      : lines_(split(trim(text), '\n')), random_(seed) {}

  /// Nothing if the bytes are to be changed instead.
  std::optional<std::string> mutate() {
    const std::size_t index = below(lines_.size());
    std::optional<Json> line = below(30) > 0 ? object_on(index) : std::nullopt;
    if (!line) return std::nullopt;
    change(part_of(*line));
    std::string text;
    const std::size_t place = below(4) == 0 ? below(lines_.size()) : index;
    const std::size_t dropped = place == index ? index : below(2 * lines_.size());
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (i == place) text += to_text(*line) + "\n";
      if (i != dropped) text.append(lines_[i]).push_back('\n');
    }
    return text;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::optional<Json> object_on(std::size_t index) const {
    return lines_[index].starts_with("{\"") ? try_parse_json(lines_[index]) : std::nullopt;
  }

  Json::iterator child_of(Json& value) {
    return std::next(value.begin(), static_cast<std::ptrdiff_t>(below(value.size())));
  }

  Json& part_of(Json& value) {
    const bool descends = value.is_structured() && !value.empty() && below(6) > 0;
    return descends ? part_of(*child_of(value)) : value;
  }

  Json odd_value() {
    using Limits = std::numeric_limits<std::int64_t>;
    const Json values = {
        nullptr,       true,          0, 1, -1, Limits::max(), 0.5, Limits::min(), "", "{}",
        Json::array(), Json::object()};
    return values[below(values.size())];
  }

  static void change_bytes(std::string& text) {
    constexpr std::size_t kMostAdded = 40;
    const std::size_t size = text.size();
    text.resize(size + kMostAdded);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  }

  void change(Json& value) {
    Json other = object_on(below(lines_.size())).value_or(Json());
    const Json& donor = part_of(other);
    const std::size_t way = below(4);
    if (way == 0) {
      value = odd_value();
    } else if (way == 1 && value.is_structured() && !value.empty()) {
      value.erase(child_of(value));
    } else if (way == 2 && value.is_object() && donor.is_object()) {
      value.update(donor);
    } else if (way == 2 && value.is_array()) {
      value.push_back(donor);
    } else if (way < 3 && value.is_string()) {
      change_bytes(value.get_ref<std::string&>());
    } else {
      value = donor;
    }
  }

  std::vector<std::string_view> lines_;
  std::minstd_rand random_;
};

}  // namespace
}  // namespace tenon::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  const auto text = tenon::fuzz::JsonMutator({reinterpret_cast<char*>(data), size}, seed).mutate();
  if (!text) return LLVMFuzzerMutate(data, size, max_size);
  if (text->size() > max_size) return size;
  std::ranges::copy(*text, data);
  return text->size();
}
