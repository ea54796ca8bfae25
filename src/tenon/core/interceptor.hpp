// Interceptors add behaviour around every call: approval, the journal and undo are all written
// this way. For a list [A, B], a call runs as: A, B, the handler, B's AfterCall, A's AfterCall.

#pragma once

#include <functional>
#include <string>

#include "tenon/core/error.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

/// A call whose arguments are valid, on its way to the handler.
// NOLINTNEXTLINE(bugprone-exception-escape): a null Json is made without throwing.
struct Call {
  std::string id;      ///< Unique in the session.
  std::string parent;  ///< The id of the call that made this one, or "".
  std::string tool;
  Action action = {};
  Context context = {};     ///< The handler gets this, so an interceptor can add to it.
  std::string source = {};  ///< As in Tool.
  std::string agent = {};   ///< The name of the sub-agent that it is made for, or "".
  Json arguments = {};      ///< With their real names, as the action was prepared from them.
  /// Prepares the action again, for an interceptor that runs before the policy. Throws ToolError.
  std::function<void(Json arguments)> change_arguments = {};

  /// An interceptor that runs before the policy can skip the approval, or demand one. Deny rules,
  /// the read-only mode and needs are checked in any case.
  enum class Approval { by_policy, given, required } approval = Approval::by_policy;
  std::string approval_reason = {};  ///< For the question, if it is required.
};

/// Runs after the handler, whatever the outcome, and may change the result. The result is not yet
/// masked or cut.
using AfterCall = std::function<void(ToolResult&)>;

/// Runs before the handler. To end the call there, it throws Refusal or ToolError. It returns what
/// to do after the handler, or nothing. The call is valid until that has run.
///
/// Both functions always run on the agent's thread, but calls can nest and overlap: other calls
/// may start before this one has ended.
using Interceptor = std::function<AfterCall(Call&)>;

/// The user said no. Their words are kept when the conversation is compacted.
class UserRefusal : public Refusal {
 public:
  explicit UserRefusal(std::string words)
      : Refusal("The user said no. Nothing was done." +
                (words.empty() ? "" : " They said: " + words)),
        words_(std::move(words)) {}
  const std::string& words() const { return words_; }

 private:
  std::string words_;
};

}  // namespace tenon
