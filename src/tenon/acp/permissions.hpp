#pragma once

#include "tenon/acp/client.hpp"
#include "tenon/core/question.hpp"

namespace tenon::acp {

/// Puts a session's questions to the user, as permission requests. Anything but a choice that was
/// offered counts as no. Members throw Interrupted if the turn is cancelled. Borrows the client.
class Permissions {
 public:
  Permissions(Client& client, std::string session)
      : client_(client), session_(std::move(session)) {}

  /// `path` is the file that the call is about, or "".
  Answer ask(const Question& question, const std::string& path, const std::stop_token& stop);

  bool confirm(const std::string& title, const std::string& details, const std::stop_token& stop);
  bool ask_for_trust(const std::string& description, const std::stop_token& stop);

 private:
  /// Returns the id of the chosen option, or "".
  std::string choose(const Json& call, const Json& options, const std::stop_token& stop);
  /// The protocol has questions only about calls, so this shows a call for the question.
  bool decide(const std::string& title, const std::string& details, const Json& options,
              const std::stop_token& stop);

  Client& client_;
  std::string session_;
};

}  // namespace tenon::acp
