#include "tenon/app/briefing.hpp"

namespace tenon {

OtherFolders other_folders(const Areas& areas) {
  OtherFolders folders;
  const auto& repository = areas.repository();
  if (repository && repository->top != areas.workspace().root())
    folders.push_back({"Repository", repository->top, "the rest of it is read-only"});
  for (const Area& area : areas.folders()) {
    if (&area == &areas.workspace()) continue;
    if (area.access == Access::write)
      folders.push_back({"Writable", area.root()});
    else if (!repository || area.root() != repository->top)
      folders.push_back({"Readable", area.root()});
  }
  return folders;
}

void Briefing::start_session(bool has_moved) {
  has_moved_ = has_moved;
  told_.reset();
}

void Briefing::hold(const std::string& note) {
  if (!note.empty()) held_.push_back(workspace_.redactor->mask(note));
}

void Briefing::deliver(Agent& agent) {
  for (std::string& note : std::exchange(held_, {}))
    agent.add({{Role::user, {Text{std::move(note)}}}});
}

std::string Briefing::preamble(const ModelProfile& profile) const {
  if (profile.file_overview) return files_preamble(tools_.overview());
  const std::string place =
      workspace_preamble(workspace_.files.root(), other_folders(workspace_.areas));
  return told_
             ? place + "\n" + workspace_.redactor->mask(told_->text(changed_files_) + "\n" + files_)
             : place;
}

void Briefing::update(Agent& agent, const ModelProfile& profile, const std::stop_token& stop) {
  const Situation now = Situation::now(workspace_.areas, tools_.mode(), can_ask_);
  const bool has_history = !agent.transcript().entries().empty();
  if (std::exchange(has_moved_, false))
    hold(workspace_preamble(workspace_.files.root(), other_folders(workspace_.areas)));
  if (told_) {
    hold(now.changes_since(*told_));
  } else if (!profile.file_overview) {
    changed_files_ = describe_changed_files(
        workspace_, [this](std::string_view path) { return tools_.may_all_show(path); }, stop);
    files_ = files_preamble(tools_.overview());
    if (has_history) hold(now.text(changed_files_));
  } else if (now.mode == Mode::plan) {
    hold(now.changes_since({now.date, Mode::ask, can_ask_, now.repository, now.branch}));
  }
  told_ = now;
  if (!profile.file_overview) agent.set_preamble(preamble(profile));
  deliver(agent);
}

Interceptor Briefing::mode_interceptor() {
  return [this](const Call& call) -> AfterCall {
    if (!call.parent.empty()) return {};
    return [this](ToolResult& result) {
      if (!told_ || told_->mode == tools_.mode()) return;
      const Situation before = *told_;
      told_->mode = tools_.mode();
      result.parts.push_back({ResultPart::Kind::instructions, "\n" + told_->changes_since(before)});
    };
  };
}

}  // namespace tenon
