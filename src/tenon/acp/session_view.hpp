#pragma once

#include <map>
#include <set>

#include "tenon/acp/client.hpp"
#include "tenon/acp/streamed_text.hpp"
#include "tenon/app/session_catalog.hpp"

namespace tenon::acp {

/// Turns a session's events into updates for the editor. Borrows the client. Not thread-safe.
class SessionView {
 public:
  /// `folder` is the workspace, as the client spells it.
  SessionView(Client& client, std::string session, fs::path folder)
      : client_(client), session_(std::move(session)), folder_(std::move(folder)) {}

  void show(const Event& event);
  void replay(const SessionPreview& preview);

  /// A message of tenon's own.
  void say(const std::string& markdown);

  /// Does nothing unless it has changed.
  void show_usage(const SessionStatus& status);

  /// It is shown with the call's result.
  void add_change(const std::string& call, const std::string& path, const FileText& before,
                  const FileText& after);

  /// The first file of a running call, or "".
  std::string file_of(const std::string& call) const;
  /// For a call that has waited for an answer.
  void show_running(const std::string& call);

  void end_turn();

 private:
  struct RunningCall {
    Json locations = Json::array();
    Json changes = Json::array();
  };

  void on(const StepEvent& event);
  void on(const TextEvent& event);
  void on(const ReasoningEvent& event);
  void on(const CallEvent& event);
  void on(const OutputEvent& event);
  void on(const ResultEvent& event);
  void on(const PlanEvent& event);
  void on(const CheckEvent& event);
  void on(const NoticeEvent& event);
  void on(const ProgressEvent& event);
  template <class Other>
  void on(const Other& /*event*/) {}

  void replay(const Block& block, Role role, const SessionPreview& preview);
  void update(std::string_view kind, const Json& fields);
  void send_chunk(std::string_view kind, const std::string& text);
  void send_answer(const StreamedText::Piece& piece);
  void send_apart(std::string_view kind, const std::string& text);
  void tell(const std::string& message, bool is_warning);
  void end_reply();
  std::string absolute(const std::string& path) const;

  Client& client_;
  std::string session_;
  fs::path folder_;
  StreamedText text_;
  StreamedText reasoning_;
  std::string retry_cause_;
  std::string message_id_;  ///< Empty between messages.
  std::string last_kind_;   ///< Of the updates that the editor shows in the conversation.
  std::map<std::string, RunningCall> calls_;
  std::set<std::string> warned_;  ///< In this turn.
  Json usage_;
  Deadline last_progress_;
};

}  // namespace tenon::acp
