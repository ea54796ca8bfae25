#include "tenon/acp/request_queue.hpp"

#include "tenon/acp/protocol.hpp"

namespace tenon::acp {

RequestQueue::~RequestQueue() {
  {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(2), [this] { return pending_.empty(); });
  }
  cancel_if([](const Pending&) { return true; });
}

void RequestQueue::add(const Json& id, Work work, bool is_prompt) {
  const std::lock_guard lock(mutex_);
  if (!id.is_null() && pending_.size() >= kMaxWaiting)
    throw RequestError(json_rpc::kInvalidRequest, "Too many requests wait in this session.");
  pending_.push_back({id, std::move(work), is_prompt});
  changed_.notify_all();
}

void RequestQueue::cancel(const Json& id) {
  cancel_if([&](const Pending& one) { return !id.is_null() && one.id == id; });
}

void RequestQueue::cancel_prompts() { cancel_if(&Pending::is_prompt); }

void RequestQueue::cancel_running() {
  cancel_if([this](const Pending& one) { return &one == &pending_.front(); });
}

bool RequestQueue::is_idle() {
  const std::lock_guard lock(mutex_);
  return pending_.empty();
}

void RequestQueue::cancel_if(const std::function<bool(const Pending&)>& matches) {
  const std::lock_guard lock(mutex_);
  for (Pending& one : pending_) {
    if (matches(one)) one.stop.request_stop();
  }
}

void RequestQueue::serve(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, closing, [this] { return !pending_.empty(); })) {
    const Pending& next = pending_.front();
    lock.unlock();
    next.work(next.stop.get_token());
    lock.lock();
    pending_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tenon::acp
