#pragma once

#include <string>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// A JSON Schema of which every keyword is checked. A plain value.
class CheckedSchema {
 public:
  static constexpr int kMaxSteps = 1'000'000;  ///< For one value.
  static constexpr int kMaxDepth = 500;
  static constexpr std::size_t kMaxProblems = 10;

  /// Throws Error, which names the place, if it is not valid or has a keyword that can't be
  /// checked.
  explicit CheckedSchema(Json schema);

  const Json& json() const { return schema_; }

  /// One sentence for each way in which the value does not fit.
  std::vector<std::string> problems_of(const Json& value) const;

 private:
  Json schema_;
};

}  // namespace tenon
