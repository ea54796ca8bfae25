#include "tenon/acp/client.hpp"

#include "tenon/core/event.hpp"

namespace tenon::acp {

bool Client::respond(const Json& id, const std::function<Json()>& work) {
  Json failure;
  try {
    connection_.send(json_rpc::success(id, work()));
    return true;
  } catch (const RequestError& error) {
    failure = json_rpc::failure(id, error.code(), error.what());
  } catch (const Interrupted&) {
    failure = json_rpc::failure(id, kRequestCancelled, "The request was cancelled.");
  } catch (const Error& error) {
    failure = json_rpc::failure(
        id, error.kind() == ErrorKind::auth ? kAuthenticationRequired : kInternalError,
        error.what(), {{"kind", name_of(error.kind())}});
  } catch (const std::exception& error) {
    failure = json_rpc::failure(id, kInternalError, error.what());
  }
  connection_.send(failure);
  return false;
}

void Client::update(const std::string& session, std::string_view kind, const Json& fields) {
  Json update = {{"sessionUpdate", kind}};
  update.update(fields);
  connection_.send(json_rpc::notification("session/update",
                                          {{"sessionId", session}, {"update", std::move(update)}}));
}

Json Client::request(std::string_view method, Json parameters, const std::stop_token& stop) {
  throw_if_stopped(stop);
  std::unique_lock lock(mutex_);
  const std::int64_t id = ++last_id_;
  const std::optional<Json>& slot = awaited_[id];
  lock.unlock();
  connection_.send(json_rpc::request(id, method, std::move(parameters)));
  lock.lock();
  answered_.wait(lock, stop, [&] { return slot.has_value(); });
  const std::optional<Json> result = std::move(awaited_.extract(id).mapped());
  lock.unlock();
  if (!result) connection_.send(json_rpc::notification("$/cancel_request", {{"requestId", id}}));
  throw_if_stopped(stop);
  return result.value_or(Json());
}

void Client::receive_response(const Json& message) {
  const std::lock_guard lock(mutex_);
  if (const auto found = awaited_.find(integer_member(message, "id")); found != awaited_.end())
    found->second.emplace(member(message, "result"));
  answered_.notify_all();
}

bool Client::has_declined(const std::string& description) {
  const std::lock_guard lock(mutex_);
  return declined_.contains(description);
}

void Client::decline(const std::string& description) {
  const std::lock_guard lock(mutex_);
  declined_.insert(description);
}

}  // namespace tenon::acp
