#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "tenon/core/policy.hpp"

namespace tenon {

enum class Mode { read_only, ask, automatic };

struct Question {
  std::string tool;
  std::string preview;  ///< A diff or a command. Not yet safe to print.
  std::string caution;  ///< What makes this more than an ordinary action, or "".
  std::string always;   ///< What the answer `always` would cover.
};

enum class Answer { no, yes, always };

/// Blocks until a person answers. Throws Interrupted.
using Asker = std::function<Answer(const Question&, const std::stop_token&)>;

struct PolicyOptions {
  Mode mode = Mode::ask;
  std::vector<std::string> allow = {};
  std::vector<std::string> deny = {};
  Asker ask = {};  ///< Empty where there is nobody to ask: each question is then a refusal.
};

/// Decides from the mode, the rules and an action's effects. Remembers each `always`.
/// Not thread-safe.
class ModePolicy final : public Policy {
 public:
  explicit ModePolicy(PolicyOptions options) : options_(std::move(options)) {}

  void authorise(std::string_view tool, const Action& action, const std::stop_token& stop) override;

 private:
  /// The rules that would have to allow the action, and do not.
  std::vector<std::string> missing_rules(std::string_view tool, const Action& action) const;

  PolicyOptions options_;
};

}  // namespace tenon
