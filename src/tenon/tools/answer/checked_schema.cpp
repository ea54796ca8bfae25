#include "tenon/tools/answer/checked_schema.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/answer/schema_keywords.hpp"

namespace tenon {
namespace {

using Problems = std::vector<std::string>;

bool is_whole(double number) { return std::trunc(number) == number; }

/// Equal values have equal text: 1.0 is 1, and the order of keys does not count.
std::string canonical_text(const Json& value) {
  if (value.is_number_float() && is_whole(value))
    return fmt::format("{:.0f}", value.get<double>() + 0.0);
  if (!value.is_structured()) return to_text(value);
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items())
    parts.push_back(to_text(key) + canonical_text(item));
  std::ranges::sort(parts);
  return fmt::format("{}({})", value.type_name(), join(parts, ","));
}

bool is_multiple(const Json& value, const Json& factor) {
  if (value.is_number_integer() && factor.is_number_unsigned()) {
    const auto bits = value.get<std::uint64_t>();
    return (value.is_number_unsigned() || value >= 0 ? bits : -bits) %
               factor.get<std::uint64_t>() ==
           0;
  }
  const double ratio = value.get<double>() / factor.get<double>();  // 0.3 / 0.1 is not exactly 3.
  return std::abs(ratio - std::round(ratio)) <=
         4 * std::numeric_limits<double>::epsilon() * std::abs(ratio);
}

/// Checks one value against one schema.
class ValueCheck {
 public:
  struct Budget {
    const Json& root;
    int steps = 0;
  };

  ValueCheck(Budget& budget, const Json& schema, const Json& value, std::string place, int depth)
      : budget_(budget), schema_(schema), value_(value), place_(std::move(place)), depth_(depth) {}

  Problems run() && {
    if (++budget_.steps > CheckedSchema::kMaxSteps || depth_ > CheckedSchema::kMaxDepth)
      throw ToolError("The value is too large or too deep to check.");
    if (schema_ == false) add("is not allowed");
    if (!schema_.is_object() || !check_type()) return std::move(problems_);
    check_choices();
    if (value_.is_number()) check_number();
    if (value_.is_string())
      check_size("Length", count_characters(value_.get<std::string>()), "character");
    if (value_.is_array()) check_items();
    if (value_.is_object()) check_properties();
    check_combinations();
    return std::move(problems_);
  }

 private:
  const Json& keyword(std::string_view name) const { return member(schema_, name); }
  void add(const std::string& problem) { add_all({fmt::format("{} {}.", place_, problem)}); }

  void add_all(Problems more) {
    for (std::string& problem : more) {
      if (problems_.size() < CheckedSchema::kMaxProblems) problems_.push_back(std::move(problem));
    }
  }

  Problems check(const Json& schema, const Json& value, const std::string& step = "") const {
    return ValueCheck(budget_, schema, value, place_ + step, depth_ + 1).run();
  }

  bool check_type() {
    const std::vector<std::string> types = Schema(schema_).types();
    const bool fits = types.empty() || std::ranges::any_of(types, [&](const std::string& type) {
                        return type == value_.type_name() ||
                               (type == "integer" && value_.is_number() && is_whole(value_));
                      });
    if (fits && value_.is_number_float() && std::abs(value_.get<double>()) >= 0x1p63 &&
        std::ranges::count(types, "integer") > 0)
      add("is too large for an integer of 64 bits");  // Its digits are already lost.
    if (!fits)
      add(fmt::format("must be of type {}, but it is {}", join(types, " or "),
                      abbreviate(to_text(value_), 60)));
    return fits;
  }

  void check_choices() {
    const auto is_value = [&](const Json& one) {
      return canonical_text(one) == canonical_text(value_);
    };
    if (schema_.contains("const") && !is_value(keyword("const")))
      add("must be " + abbreviate(to_text(keyword("const")), 300));
    if (schema_.contains("enum") && std::ranges::none_of(keyword("enum"), is_value))
      add("must be one of " + abbreviate(to_text(keyword("enum")), 1000));
  }

  void check_number() {
    const auto require = [&](const char* name, std::string_view words, const auto& holds) {
      if (schema_.contains(name) && !holds(value_, keyword(name)))
        add(fmt::format("must be {} {}", words, to_text(keyword(name))));
    };
    const auto exactly = [](auto compare) {
      const auto number = [](const Json& one) { return one.get<long double>(); };
      return
          [=](const Json& left, const Json& right) { return compare(number(left), number(right)); };
    };
    require("minimum", "at least", exactly(std::greater_equal()));
    require("maximum", "at most", exactly(std::less_equal()));
    require("exclusiveMinimum", "above", exactly(std::greater()));
    require("exclusiveMaximum", "below", exactly(std::less()));
    require("multipleOf", "a multiple of", is_multiple);
  }

  void check_size(const std::string& suffix, std::size_t size, std::string_view noun) {
    if (const std::size_t least = schema_.value("min" + suffix, size); size < least)
      add(fmt::format("must have at least {}, but it has {}", count_of(least, noun), size));
    if (const std::size_t most = schema_.value("max" + suffix, size); size > most)
      add(fmt::format("must have at most {}, but it has {}", count_of(most, noun), size));
  }

  void check_items() {
    check_size("Items", value_.size(), "item");
    const Json& first = array_member(schema_, "prefixItems");
    std::set<std::string> seen;
    for (std::size_t i = 0; i < value_.size(); ++i) {
      add_all(
          check(i < first.size() ? first[i] : keyword("items"), value_[i], fmt::format("[{}]", i)));
      if (keyword("uniqueItems") == true && !seen.insert(canonical_text(value_[i])).second)
        add(fmt::format("must not repeat an item, but item {} does", i));
    }
    const auto fits = [&](const Json& item) { return check(keyword("contains"), item).empty(); };
    if (schema_.contains("contains") && std::ranges::none_of(value_, fits))
      add("must have an item that fits " + abbreviate(to_text(keyword("contains")), 300));
  }

  void check_properties() {
    check_size("Properties", value_.size(), "member");
    for (const Json& name : array_member(schema_, "required")) {
      if (!value_.contains(name.get<std::string>())) add("must have the member " + to_text(name));
    }
    for (const auto& [name, item] : value_.items()) {
      const Json& own = member(keyword("properties"), name);
      const std::string step = "." + abbreviate(name, 80);
      add_all(check(own.is_null() ? keyword("additionalProperties") : own, item, step));
      add_all(check(keyword("propertyNames"), name, step + " (its name)"));
    }
  }

  void check_alternatives(const char* name, std::size_t most) {
    Problems reasons;
    for (const Json& branch : array_member(schema_, name)) {
      if (const Problems found = check(branch, value_); !found.empty())
        reasons.push_back(abbreviate(found.front(), 300));
    }
    const std::size_t fitting = array_member(schema_, name).size() - reasons.size();
    if (fitting > most) add("fits several alternatives of oneOf, but must fit only one");
    if (fitting == 0 && !reasons.empty())
      add(fmt::format("fits no alternative of {} ({})", name, first_few(reasons, 5)));
  }

  void check_combinations() {
    if (const Json* target = referenced_schema(budget_.root, schema_))
      add_all(check(*target, value_));
    for (const Json& part : array_member(schema_, "allOf")) add_all(check(part, value_));
    check_alternatives("anyOf", SIZE_MAX);
    check_alternatives("oneOf", 1);
    if (schema_.contains("not") && check(keyword("not"), value_).empty())
      add("must not fit " + abbreviate(to_text(keyword("not")), 300));
    if (schema_.contains("if"))
      add_all(check(keyword(check(keyword("if"), value_).empty() ? "then" : "else"), value_));
  }

  Budget& budget_;
  const Json& schema_;
  const Json& value_;
  std::string place_;
  int depth_;
  Problems problems_;
};

}  // namespace

CheckedSchema::CheckedSchema(Json schema) : schema_(std::move(schema)) {
  if (!schema_.is_object()) throw config_error("It must be a JSON object.");
  require_checkable(schema_);
}

std::vector<std::string> CheckedSchema::problems_of(const Json& value) const {
  try {
    ValueCheck::Budget budget{schema_};
    return ValueCheck(budget, schema_, value, "$", 0).run();
  } catch (const ToolError& error) {
    return {error.what()};
  }
}

}  // namespace tenon
