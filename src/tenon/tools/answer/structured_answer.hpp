// Makes a task's answer JSON that fits a schema. The model is offered a tool whose arguments are
// that schema. A call that fits becomes the text of the reply, which ends the task. Any other call
// goes through the pipeline and fails there, so the model gets the reason as its result.
#pragma once

#include <filesystem>
#include <memory>

#include "tenon/core/redactor.hpp"
#include "tenon/core/stop_check.hpp"
#include "tenon/tools/answer/checked_schema.hpp"

namespace tenon {

/// All that it returns borrows it. Thread-safe.
class StructuredAnswer {
 public:
  static constexpr int kMaxTries = 5;

  /// Throws Error if the file is not a schema that can be checked.
  StructuredAnswer(const std::filesystem::path& schema_file,
                   std::shared_ptr<const Redactor> redactor);

  Tool tool() const;
  /// For the system prompt.
  static std::string instructions();
  /// It changes only replies to requests that offer the tool. Throws Error after kMaxTries.
  std::unique_ptr<Provider> wrap(std::unique_ptr<Provider> inner) const;
  /// Objects to an answer that does not fit. Throws Error after kMaxTries.
  StopCheck stop_check() const;

 private:
  class Converting;
  struct Verdict {
    std::string answer;  ///< Empty if it does not fit.
    std::string reason = {};
  };

  Verdict judge(const std::optional<Json>& value) const;
  Verdict judge_call(const std::optional<Json>& arguments) const;
  /// With the repairs that any other call gets, if it needs them.
  Verdict judge_call_text(const std::string& arguments) const;

  std::shared_ptr<const Redactor> redactor_;
  CheckedSchema schema_;
  Json parameters_;
  bool is_wrapped_;  ///< The arguments must be an object, so another value is their one member.
};

}  // namespace tenon
