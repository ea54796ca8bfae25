#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tenon/core/provider.hpp"

namespace tenon {

/// A mock model. It gives the scripted replies in order, and records the requests. After the last
/// reply, it throws Error. Not thread-safe: give each agent its own.
class ScriptedProvider final : public Provider {
 public:
  /// These add one reply.
  ScriptedProvider& says(std::string text);
  ScriptedProvider& calls(std::string tool, const Json& arguments = Json::object());
  ScriptedProvider& replies(std::vector<Block> blocks);

  /// Their `tools` last as long as this.
  const std::vector<Request>& requests() const { return requests_; }

  /// The content of each result in the latest request.
  std::vector<std::string> results() const;

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::deque<Reply> script_;
  std::vector<Request> requests_;
  std::deque<std::vector<ToolSpec>> tools_;
};

}  // namespace tenon
