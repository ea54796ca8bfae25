#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tenon/core/make_tool.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/nearby_files.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t kMaxListed = 1000;
constexpr std::size_t kMaxListDepth = 32;

struct FolderEntries {
  std::map<std::string, FileKind> first;
  std::size_t count = 0;
};

/// Keeps only the names that could be shown, so that a huge folder costs no memory.
FolderEntries read_entries(const Place& folder, const Context& context) {
  FolderEntries entries;
  folder.tree().list(folder.path, [&](std::string_view name, FileKind type) {
    if (!is_listed(folder / name, context.may_show)) return;
    ++entries.count;
    entries.first.emplace(name, type);
    if (entries.first.size() > context.default_limit(kMaxListed))
      entries.first.erase(std::prev(entries.first.end()));
  });
  return entries;
}

class Listing {
 public:
  explicit Listing(const Context& context) : context_(context) {}

  void add(const Place& folder, std::size_t depth, const std::string& indent) {
    throw_if_stopped(context_.stop);
    const FolderEntries entries = read_entries(folder, context_);
    entries_ += entries.count;
    for (const auto& [name, type] : entries.first) {
      if (entry_ends_.size() == context_.default_limit(kMaxListed) ||
          text_.size() > context_.max_result_bytes)
        break;
      const std::string_view link_mark = type == FileKind::link ? "@" : "";
      text_ += fmt::format("{}{}{}\n", indent, name, type == FileKind::folder ? "/" : link_mark);
      entry_ends_.push_back(text_.size());
      if (type == FileKind::folder && depth > 1 && !is_bulky_folder(name))
        descend(folder / name, depth, indent);
    }
  }

  std::string finish() const {
    if (entries_ == 0) add_notice(context_, "[The folder is empty.]");
    context_.facts().cut = entry_ends_.size() < entries_;
    context_.when_cut([entries = entries_, ends = entry_ends_](std::string_view shown) {
      const auto listed = std::ranges::upper_bound(ends, shown.size()) - ends.begin();
      return fmt::format(
          "[Cut here: at least {} more entries. List a subfolder, or find files by name.]",
          entries - static_cast<std::size_t>(listed));
    });
    return text_;
  }

 private:
  void descend(const Place& folder, std::size_t depth, const std::string& indent) {
    try {
      add(folder, depth - 1, indent + "  ");
    } catch (const std::system_error& error) {
      text_ += fmt::format("{}  [{}]\n", indent, error.code().message());
    }
  }

  const Context& context_;
  std::string text_;
  std::size_t entries_ = 0;              ///< In the folders that were read.
  std::vector<std::size_t> entry_ends_;  ///< Where the line of each listed entry ends in the text.
};

}  // namespace

std::optional<Tool> list_files(ToolEnvironment& env) {
  struct Args {
    std::optional<Path> path;
    std::optional<Positive> depth;
  };
  Tool tool = make_tool("list_files", "List a folder.",
                        {reads("path", &Args::path).also(folder_aliases()),
                         arg("depth", &Args::depth, "Over 1 draws a tree")},
                        [&](const Args& args, Context& context) {
                          Listing listing(context);
                          listing.add(env.areas.for_reading(path_text(args.path)),
                                      std::min(value_or(args.depth, 1), kMaxListDepth), "");
                          return listing.finish();
                        });
  tool.aliases = {"ls", "list", "list_dir", "list_directory"};
  tool.spec.guided.is_shown = false;
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
