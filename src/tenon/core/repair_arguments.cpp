#include "tenon/core/repair_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// The part of `schema` that allows `type`, or null.
const Json* branch_for(const Json& schema, std::string_view type) {
  const Json& types = member(schema, "type");
  if (std::find(types.begin(), types.end(), type) != types.end()) return &schema;
  for (const char* key : {"anyOf", "oneOf"}) {
    for (const Json& branch : array_member(schema, key)) {
      if (const Json* found = branch_for(branch, type)) return found;
    }
  }
  return nullptr;
}

bool allows(const Json& schema, const Json& value) {
  return branch_for(schema, value.type_name()) != nullptr ||
         (value.is_number() && branch_for(schema, "integer") != nullptr);
}

std::optional<Json> spelt_value(const Json& schema, const std::string& text) {
  constexpr std::size_t kLongestWord = 5;  // "False"
  std::optional<Json> value =
      try_parse_json(text.size() <= kLongestWord ? ascii_lower(text) : text);
  if (value && !value->is_string() && allows(schema, *value)) return value;
  // One plain word is a list of one. Any more could be split in several ways.
  const bool is_word = !text.empty() && text.find_first_of(" \t\n,[]\"'") == std::string::npos;
  if (is_word && branch_for(schema, "array") != nullptr) return Json::array({text});
  return std::nullopt;
}

class ArgumentRepairer {
 public:
  void mend(const Json& schema, Json& value, const std::string& name) {
    if (value.is_string() && !allows(schema, value)) {
      if (auto spelt = spelt_value(schema, value.get<std::string>())) {
        value = std::move(*spelt);
        note(fmt::format("{} came as a string, and is read as {}.", name,
                         abbreviate(to_text(value), 80)));
      }
    }
    const Json* branch = branch_for(schema, value.type_name());
    if (branch == nullptr) return;
    if (value.is_object()) mend_members(*branch, value);
    if (!value.is_array()) return;
    for (Json& item : value) mend(member(*branch, "items"), item, "An item of " + name);
  }

  std::vector<std::string> take() { return std::move(changes_); }

 private:
  void mend_members(const Json& schema, Json& object) {
    const Json& required = array_member(schema, "required");
    for (const auto& [key, property] : member(schema, "properties").items()) {
      if (!object.contains(key)) continue;
      Json& value = object[key];
      const bool is_optional = std::find(required.begin(), required.end(), key) == required.end();
      const bool is_null = value.is_null() || (value == "null" && !allows(property, value));
      if (is_optional && is_null && !allows(property, nullptr)) {
        note(fmt::format("\"{}\" was null, and is taken as left out.", key));
        object.erase(key);
      } else {
        mend(property, value, fmt::format("\"{}\"", key));
      }
    }
  }

  void note(std::string change) {
    constexpr std::size_t kMaxNoted = 10;
    if (changes_.size() < kMaxNoted) changes_.push_back(std::move(change));
  }

  std::vector<std::string> changes_;
};

}  // namespace

std::vector<std::string> repair_arguments(const Json& schema, Json& arguments) {
  ArgumentRepairer mender;
  mender.mend(schema, arguments, "The object of arguments");
  return mender.take();
}

}  // namespace tenon
