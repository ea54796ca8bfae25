#include "tenon/tools/support/ripgrep.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/process.hpp"

namespace tenon {
namespace {

/// Splits ripgrep's output, in which a NUL ends each path, since a name may hold anything else.
class RecordSplitter {
 public:
  RecordSplitter(bool with_lines, const RipgrepSink& sink) : with_lines_(with_lines), sink_(sink) {}

  bool feed(std::string_view bytes) {
    pending_ += bytes;
    std::string_view rest = pending_;
    while (true) {
      const std::size_t path_end = rest.find('\0');
      const std::size_t end = with_lines_ ? rest.find('\n', path_end) : path_end;
      if (end == std::string_view::npos) break;
      std::string_view path = rest.substr(0, path_end);
      // A remark on a binary file has no NUL, and so runs into the next path.
      if (const auto remark = path.rfind(")\n./"); remark != std::string_view::npos) {
        if (contains(path.substr(0, remark), "binary file")) path.remove_prefix(remark + 2);
      }
      if (path.starts_with("./")) path.remove_prefix(2);
      if (!sink_(path, with_lines_ ? rest.substr(path_end + 1, end - path_end - 1) : "")) {
        return false;
      }
      rest.remove_prefix(end + 1);
    }
    pending_.erase(0, pending_.size() - rest.size());
    return true;
  }

  const std::string& remark() const { return pending_; }

 private:
  bool with_lines_;
  const RipgrepSink& sink_;
  std::string pending_;
};

std::vector<std::string> ripgrep_command(const Readable& place, const RipgrepJob& job) {
  const auto& [tree, path] = place;
  const auto status = tree.status(path);
  if (!status) throw ToolError(fmt::format("{} does not exist.", path.text));
  if (!S_ISDIR(status->st_mode)) tree.open_file(path, O_RDONLY);

  std::vector<std::string> argv = {"rg",
                                   "--no-config",
                                   "--null",
                                   "--hidden",
                                   "--no-require-git",
                                   "--no-ignore-global",
                                   "--no-ignore-messages"};
  argv.insert(argv.end(), job.options.begin(), job.options.end());
  argv.insert(argv.end(), {"--glob=!.git", "--", path.text == "." ? "./" : "./" + path.text});
  return argv;
}

/// Keeps hidden files out of the results, whatever globs and ignore files say.
RipgrepSink without_hidden(const GuardedPaths& paths, bool by_content, const RipgrepSink& sink) {
  return [&paths, by_content, &sink, last = InsidePath(), hidden = false](
             std::string_view path, std::string_view line) mutable {
    if (path != last.text) {
      last.text = path;
      hidden = by_content ? paths.is_hidden(last) : paths.is_hidden_by_name(last);
    }
    return hidden || sink(path, line);
  };
}

}  // namespace

std::string run_ripgrep(Toolbox& toolbox, const RipgrepJob& job, const Context& context,
                        const RipgrepSink& sink) {
  const Readable place = toolbox.readable(job.path);
  const Fd root = place.tree.open({"."}, O_PATH);
  const Pipe output = make_pipe();
  const Fd errors = memory_file();
  const std::unique_ptr<Process> process =
      toolbox.sandbox.start_reader({.argv = ripgrep_command(place, job),
                                    .folder = root.get(),
                                    .fds = {-1, output.write.get(), errors.get()}},
                                   place.tree.root());
  const RipgrepSink visible = without_hidden(toolbox.paths, job.with_lines, sink);
  RecordSplitter records(job.with_lines, visible);
  const PumpEnd end =
      pump_output(output.read.get(), process->exit_fd(), Clock::now() + RipgrepJob::kMaxTime,
                  context.stop, [&](std::string_view bytes) { return records.feed(bytes); });
  if (end == PumpEnd::satisfied) return "";
  if (end == PumpEnd::timed_out) {
    return fmt::format("[Stopped after {} seconds. Give a narrower path.]",
                       RipgrepJob::kMaxTime.count());
  }
  const ExitStatus status = process->wait();
  if (status.signal == 0 && status.code < 2) {
    return contains(records.remark(), "binary file matches") ? "[It is a binary file, and matches.]"
                                                             : "";
  }
  const std::string message(trim(read_from_start(errors.get(), 600)));
  if (!contains(message, "(os error")) {
    throw ToolError(fmt::format("The search failed ({}): {}", describe(status), message));
  }
  return fmt::format("[Not everything could be read: {}]", abbreviate(message, 150));
}

std::string glob_option(const std::string& glob) {
  const std::string bare = glob.starts_with("./") ? glob.substr(2) : glob;
  const bool anchored = bare.starts_with("**") || bare.starts_with('!') || bare.starts_with('/');
  return (anchored ? "--iglob=" : "--iglob=**/") + bare;
}

}  // namespace tenon
