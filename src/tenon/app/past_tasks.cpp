#include "tenon/app/past_tasks.hpp"

#include <map>

namespace tenon {
namespace {

Message without_stored_images(Message message) {
  for (Block& block : message.blocks) {
    if (auto* text = std::get_if<Text>(&block)) text->images.clear();
    if (auto* result = std::get_if<ToolResult>(&block)) result->images.clear();
  }
  return message;
}

}  // namespace

std::vector<PastTask> past_tasks(const Recording& recording) {
  std::vector<PastTask> tasks;
  std::map<std::int64_t, std::size_t> by_prompt;
  for (const RecordedTask& task : recording.tasks) {
    by_prompt[task.prompt_number] = tasks.size();
    tasks.push_back({task.as_typed(), task.state});
  }
  for (const Entry& entry : recording.entries) {
    const auto next = by_prompt.upper_bound(entry.number);
    const bool is_shown = entry.kind == Entry::Kind::reply || entry.kind == Entry::Kind::result ||
                          entry.kind == Entry::Kind::interjection;
    if (is_shown && next != by_prompt.begin())
      tasks[std::prev(next)->second].messages.push_back(without_stored_images(entry.message));
  }
  for (const RecordedStep& step : recording.left_open) {
    if (!tasks.empty()) tasks.back().messages.push_back({Role::user, {step.result}});
  }
  return tasks;
}

}  // namespace tenon
