#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// Replaces secret values with a mask. One redactor is shared by everything that sends text to a
/// model, a front end or a file. Const members and `add_from_file` are
/// thread-safe, as long as nothing else is being added. Ordinary words are never masked.
class Redactor {
 public:
  static constexpr std::string_view kMask = "[secret hidden by tenon]";
  /// Shorter values are placeholders such as "none". Masking them would damage ordinary text.
  static constexpr std::size_t kMinSize = 8;
  static constexpr std::size_t kMaxFileValues = 200'000;

  void add(std::string_view value) { insert(values_, value); }
  /// For a value that is not known to be secret, such as a custom header's. Only `mask_message`
  /// hides it.
  void add_for_messages(std::string_view value) { insert(message_values_, value); }

  /// For a value in one of the workspace's files. There may be thousands, so only whole values are
  /// masked, and only the first kMaxFileValues.
  void add_from_file(std::string_view value);

  std::string mask(std::string text) const;
  /// For errors and notices, in which a service may quote the request.
  std::string mask_message(std::string text) const;
  /// For text that arrives in fragments. Removes the text from `pending` and returns it masked,
  /// but leaves an ending that may be the start of a secret.
  std::string mask_settled(std::string& pending) const;
  /// Masks strings and numbers. A number that holds a secret becomes a string.
  Json mask_json(Json value) const;
  /// For a call's arguments. If they are valid JSON, so is the result.
  std::string mask_arguments(const std::string& arguments) const;

 private:
  using Values = std::vector<std::string>;  ///< Longest first, because one may contain another.
  static void insert(Values& values, std::string_view value);

  std::string mask_file_values(std::string text) const;

  Values values_;
  Values message_values_;
  mutable std::mutex file_mutex_;
  /// By their first kMinSize bytes. In descending order, a value comes before its prefixes.
  std::unordered_map<std::uint64_t, std::set<std::string, std::greater<>>> file_values_;
  std::size_t file_value_count_ = 0;
};

}  // namespace tenon
