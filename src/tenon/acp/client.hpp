#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <set>

#include "tenon/acp/protocol.hpp"

namespace tenon::acp {

/// The editor, as all sessions reach it. Borrows the connection. Thread-safe.
class Client {
 public:
  explicit Client(json_rpc::Connection& connection) : connection_(connection) {}

  /// Responds with the result of `work`, or with what it throws. Returns true for a result.
  bool respond(const Json& id, const std::function<Json()>& work);

  /// `fields` is an object.
  void update(const std::string& session, std::string_view kind, const Json& fields);

  /// Waits for the result, which is null if the client gives an error. Throws Interrupted.
  Json request(std::string_view method, Json parameters, const std::stop_token& stop);
  void receive_response(const Json& message);

  /// Settings that the user has not trusted are asked about once, not in each session.
  bool has_declined(const std::string& description);
  void decline(const std::string& description);

  std::atomic<bool> shows_notices = false;

 private:
  json_rpc::Connection& connection_;
  std::mutex mutex_;
  std::condition_variable_any answered_;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, std::optional<Json>> awaited_;
  std::set<std::string> declined_;
};

}  // namespace tenon::acp
