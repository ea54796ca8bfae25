#include "tenon/acp/file_changes.hpp"

#include <algorithm>

namespace tenon::acp {

AfterCall watch_changes(const Call& call, const Session& session, SessionView& view) {
  const auto text_of = [&](const std::string& path) {
    return session.text_of(path, string_member(call.arguments, "encoding"));
  };
  std::map<std::string, FileText> texts;
  for (const Effect& effect : call.action.effects) {
    if (effect.kind != Effect::Kind::write || effect.target == ".") continue;
    if (std::optional<FileText> text = text_of(effect.target))
      texts.emplace(effect.target, std::move(*text));
  }
  if (texts.empty()) return {};
  return [&call, &view, text_of, texts = std::move(texts)](const ToolResult& result) {
    if (result.outcome != Outcome::executed) return;  // A change is then someone else's.
    for (const auto& [path, before] : texts) {
      const std::optional<FileText> after = text_of(path);
      if (after && (after->exists != before.exists || after->text != before.text))
        view.add_change(call.id, path, before, *after);
    }
  };
}

}  // namespace tenon::acp
