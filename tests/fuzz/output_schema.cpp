#include "support.hpp"
#include "tenon/core/schema.hpp"
#include "tenon/tools/answer/checked_schema.hpp"

namespace tenon::fuzz {

/// A schema, and then a value.
void output_schema(std::string_view input) {
  const Json schema = json_or_null(take_section(input));
  std::optional<CheckedSchema> checked;
  try {
    checked.emplace(schema);
  } catch (const Error&) {
    return;
  }
  inline_references(schema);
  require(checked->problems_of(json_or_null(input)).size() <= CheckedSchema::kMaxProblems,
          "the reasons are few");
}

}  // namespace tenon::fuzz
