#include "tenon/core/scripted_provider.hpp"

namespace tenon {

ScriptedProvider& ScriptedProvider::says(std::string text) {
  return replies({Text{std::move(text)}});
}

ScriptedProvider& ScriptedProvider::calls(std::string tool, const Json& arguments) {
  return replies({ToolCall{"", std::move(tool), to_text(arguments)}});
}

ScriptedProvider& ScriptedProvider::replies(std::vector<Block> blocks) {
  script_.push_back({{Role::assistant, std::move(blocks)}});
  return *this;
}

std::vector<std::string> ScriptedProvider::results() const {
  std::vector<std::string> contents;
  if (requests_.empty()) return contents;
  for (const Message& message : requests_.back().messages) {
    for (const ToolResult* result : message.all<ToolResult>()) contents.push_back(result->content);
  }
  return contents;
}

Reply ScriptedProvider::complete(const Request& request, const EventSink& emit,
                                 const std::stop_token& stop) {
  throw_if_stopped(stop);
  requests_.push_back(request);
  requests_.back().tools = tools_.emplace_back(request.tools.begin(), request.tools.end());
  if (script_.empty()) throw Error(ErrorKind::provider, "The script has no more replies.");
  Reply reply = std::move(script_.front());
  script_.pop_front();
  for (const Text* text : reply.message.all<Text>()) emit(TextEvent{text->text});
  return reply;
}

}  // namespace tenon
