#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tenon/core/interceptor.hpp"
#include "tenon/core/mode.hpp"
#include "tenon/core/need.hpp"
#include "tenon/core/question.hpp"
#include "tenon/policy/ask_reason.hpp"
#include "tenon/policy/rule.hpp"

namespace tenon {

struct PolicyOptions {
  Mode mode = Mode::ask;
  std::vector<Rule> allow = {};
  std::vector<Rule> deny = {};
  Asker ask = {};  ///< Empty where there is nobody to ask: each question is then a refusal.

  /// Where a path really leads, as rules name it. Throws Refusal if that is out of bounds.
  std::function<std::string(const std::string& path)> resolve;
  /// Whether commands run in a sandbox.
  std::function<bool()> confined;
  /// Whether what a command changes can be undone.
  std::function<bool(const std::stop_token&)> undoable;
  /// What else the user should know before granting a need, or "".
  std::function<std::string(const Need&)> remark_on = [](const Need&) { return ""; };
  std::vector<Rule> always_ask = {};  ///< They win over the mode and the allow rules.
  /// Saves allow rules, and passes all that are saved to `set_saved_rules`. Empty if none can be.
  std::function<void(const std::vector<std::string>&)> save_rules = {};
};

/// Decides from the mode, the rules and an action's effects. Remembers each `always`.
/// Not thread-safe, except `may_show`.
class ModePolicy {
 public:
  explicit ModePolicy(PolicyOptions options)
      : options_(std::move(options)), allowed_(options_.allow) {}

  /// Throws Refusal unless the call may run, and may block to ask the user. Borrows this policy.
  Interceptor interceptor();
  /// For a tool that walks a folder: whether it may show a path, given from the workspace's root.
  bool may_show(std::string_view tool, std::string_view path) const;

  /// Whether a rule may describe a call, as a deny rule would. Throws Refusal for a path out of
  /// bounds.
  bool covers(const Rule& rule, std::string_view tool, const std::vector<Effect>& effects) const;

  /// Whether these rules, as allow rules, describe all that the call does, except for its needs.
  bool permits(const std::vector<Rule>& rules, const Call& call) const;

  /// They count like the allow rules of the options.
  void set_saved_rules(const std::vector<Rule>& rules);
  void forget_answers() { always_.clear(); }
  Mode mode() const { return options_.mode; }
  void set_mode(Mode mode) { options_.mode = mode; }

 private:
  void refuse_if_denied(const Call& call) const;
  bool denies(const Rule& rule, std::string_view tool, const Effect& effect) const;
  bool permits(const std::vector<Rule>& rules, std::string_view tool, const Effect& effect) const;
  bool is_allowed(const Call& call, const Effect& effect) const;
  std::optional<AskReason> demanded_question(const Call& call) const;
  std::optional<AskReason> reason_for(const Call& call, const Effect& effect) const;
  std::optional<AskReason> reason_for_command(const Call& call, const Effect& effect) const;
  std::optional<AskReason> reason_for_program(const Call& call, const Effect& effect) const;
  std::optional<AskReason> reason_for_need(const Need& need) const;
  bool may_look_unasked(const Call& call) const;
  std::optional<AskReason> reason_for_fetch(const std::string& tool, const Need& need,
                                            bool is_redirect) const;
  /// Like `ask`, it returns false if the call must be decided again.
  bool authorise(Call& call);
  std::vector<std::string> rules_like(const Call& call, const std::string& command) const;
  void authorise_redirect(const Call& call, const Effect& effect, const std::string& preview);
  bool ask(const Call& call, const std::vector<AskReason>& reasons);

  PolicyOptions options_;
  std::vector<Rule> allowed_;     ///< With the saved rules.
  std::set<std::string> always_;  ///< Compared as text: a need's path is not a pattern.
};

}  // namespace tenon
