#include "tenon/tools/support/ripgrep.hpp"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <map>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/process.hpp"
#include "tenon/os/socket.hpp"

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
      // A message about a binary file has no NUL, so it is joined to the next path.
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

/// A glob may match at any depth.
std::string glob_option(const std::string& glob) {
  const std::string bare = glob.starts_with("./") ? glob.substr(2) : glob;
  const bool anchored = bare.starts_with("**") || bare.starts_with('!') || bare.starts_with('/');
  return (anchored ? "--iglob=" : "--iglob=**/") + bare;
}

/// ripgrep holds a whole line in memory, several times over, and all of a file's matches. It gets
/// this much. If that is too little, it starts again, and is fed the larger files in pieces.
constexpr std::size_t kMaxRipgrepMemory = 128'000'000;
constexpr std::size_t kMaxDirectBytes = 4'000'000;

/// Copies a file to a socket, without what lines have past their first megabyte or so. Returns
/// whether it left anything out.
bool feed_bounded_lines(const Fd& file, const Fd& socket) {
  constexpr std::size_t kPiece = 65536;
  constexpr int kMaxPiecesInLine = 16;
  bool cut = false;
  for (int in_line = 0;;) {
    const std::string piece = read_up_to(file.get(), kPiece, "Cannot read the file");
    in_line = contains(piece, "\n") ? 0 : in_line + 1;
    if (in_line > kMaxPiecesInLine && !piece.empty()) {
      cut = true;
    } else if (piece.empty() || !send_some(socket.get(), piece, true)) {
      stop_sending(socket.get());
      return cut;
    }
  }
}

class RipgrepRun {
 public:
  RipgrepRun(ToolEnvironment& env, const RipgrepJob& job, const Context& context,
             const RipgrepSink& sink)
      : env_(env),
        job_(job),
        context_(context),
        sink_(sink),
        place_(env.areas.for_reading(job.path)) {}

  std::string run() {
    const InsidePath& path = place_.path;
    const auto status = place_.status();
    if (!status) throw tool_error("{} does not exist.", place_.name());
    if (!status->is_folder()) place_.open_file();
    const std::string target = path.text == "." ? "./" : "./" + path.text;
    if (job_.search.empty()) {
      spawn({"--files"}, target, -1, [this](auto... found) { return pass_on(found...); });
    } else if (!status->is_folder() || !search_at_once(target)) {
      search_by_size(target, status->is_folder() || status->size <= kMaxDirectBytes);
    }
    return notice_;
  }

 private:
  bool pass_on(std::string_view path, std::string_view line) {
    return is_hidden(path) || sink_(last_name_, line);
  }

  /// False if ripgrep ran out of memory.
  bool search_at_once(const std::string& target) {
    const auto count = [this](std::string_view path, std::string_view line) {
      ++passed_on_[std::string(path)];
      return pass_on(path, line);
    };
    return spawn(job_.search, target, -1, count, kMaxRipgrepMemory);
  }

  /// Leaves out the lines that an earlier try has passed on.
  bool pass_on_if_new(std::string_view path, std::string_view line) {
    const auto earlier = passed_on_.find(path);
    if (earlier == passed_on_.end() || earlier->second == 0) return pass_on(path, line);
    --earlier->second;
    return true;
  }

  void search_by_size(const std::string& target, bool has_small_files) {
    std::vector<std::string> options = job_.search;
    options.push_back(fmt::format("--max-filesize={}", kMaxDirectBytes));
    if (has_small_files) {
      spawn(options, target, -1, [this](auto... found) { return pass_on_if_new(found...); });
    }
    for (const InsidePath& large : large_files(target)) search_large(large);
  }

  /// This overrides globs and ignore files.
  bool is_hidden(std::string_view path) {
    if (path != last_.text) {
      last_.text = path;
      const GuardedPaths& paths = place_.area->paths;
      last_name_ = paths.name_of(last_);
      last_hidden_ =
          !context_.may_show(last_name_) ||
          (job_.search.empty() ? paths.is_hidden_by_name(last_) : paths.is_hidden(last_));
    }
    return last_hidden_;
  }

  std::vector<InsidePath> large_files(const std::string& target) {
    std::vector<InsidePath> found;
    spawn({"--files"}, target, -1, [&](std::string_view path, std::string_view) {
      const auto status = status_at(root_.get(), std::string(path));
      const bool large = status && status->size > kMaxDirectBytes;
      if (large && !is_hidden(path)) found.push_back({std::string(path)});
      return true;
    });
    return found;
  }

  void search_large(const InsidePath& path) {
    if (ended_) return;
    const Fd file = place_.tree().open_file(path);
    const std::string start = read_up_to(file.get(), 4096, path.text);
    if (start.find('\0') != std::string::npos && encoding_of(start, "").bom.empty())
      return;  // Binary.
    seek_to(file.get(), 0);
    const SocketPair sockets = make_socket_pair(SocketType::stream);
    auto cut =
        std::async(std::launch::async, [&] { return feed_bounded_lines(file, sockets.ours); });
    const auto stop_feeding = [](const Fd* socket) { stop_sending(socket->get()); };
    std::unique_ptr<const Fd, decltype(stop_feeding)> feeding(&sockets.ours, stop_feeding);
    spawn(job_.search, "-", sockets.theirs.get(),
          [&](auto, auto line) { return pass_on_if_new(path.text, line); });
    feeding.reset();
    if (cut.get())
      notice_ = fmt::format("[Lines of over 1 MB in {} were searched only in part.]",
                            abbreviate(path.text, 150));
  }

  /// False if it ran out of `memory`.
  bool spawn(const std::vector<std::string>& options, const std::string& target, int input,
             const RipgrepSink& sink, std::optional<std::size_t> memory = {}) {
    if (ended_) return true;
    std::vector<std::string> argv = {"rg",
                                     "--no-config",
                                     "--null",
                                     "--hidden",
                                     "--no-require-git",
                                     "--no-ignore-global",
                                     "--no-ignore-messages"};
    argv.insert(argv.end(), options.begin(), options.end());
    if (!job_.glob.empty()) argv.push_back(glob_option(job_.glob));
    argv.insert(argv.end(), {"--glob=!.git", "--", target});
    const Pipe output = make_pipe();
    const Fd errors = memory_file();
    const std::unique_ptr<Process> process = env_.sandbox.start_reader(
        {.argv = argv, .folder = root_.get(), .fds = {input, output.write.get(), errors.get()}},
        place_.tree().root());
    if (memory) process->limit_memory(*memory);
    RecordSplitter records(options.front() != "--files", sink);
    const PumpEnd end = pump_output(output.read.get(), process->exit_fd(), deadline_, context_.stop,
                                    [&](std::string_view bytes) { return records.feed(bytes); });
    ended_ = end != PumpEnd::exited;
    if (end == PumpEnd::timed_out) {
      notice_ = fmt::format("[Stopped after {} seconds. Give a narrower path.]",
                            RipgrepJob::kMaxTime.count());
    }
    if (contains(records.remark(), "binary file matches"))
      notice_ = "[It is a binary file, and matches.]";
    if (ended_) return true;
    if (memory && process->wait().was_aborted()) return false;
    check(process->wait(), errors);
    return true;
  }

  void check(const ExitStatus& status, const Fd& errors) {
    if (status.signal == 0 && status.code < 2) return;
    const std::string message(trim(read_from_start(errors.get(), 600)));
    if (!contains(message, "(os error")) {
      throw tool_error("The search failed ({}): {}", describe(status), message);
    }
    notice_ = fmt::format("[Not everything could be read: {}]", abbreviate(message, 150));
  }

  ToolEnvironment& env_;
  const RipgrepJob& job_;
  const Context& context_;
  const RipgrepSink& sink_;
  Place place_;
  Fd root_ = place_.tree().open_folder({"."});
  Deadline deadline_ = Clock::now() + RipgrepJob::kMaxTime;
  std::map<std::string, std::size_t, std::less<>> passed_on_;  ///< Lines, by path.
  InsidePath last_;
  std::string last_name_;
  bool last_hidden_ = false;
  bool ended_ = false;
  std::string notice_;
};

}  // namespace

std::string_view ignored_files_hint(const ToolEnvironment& env) {
  const Workspace& workspace = env.workspace;
  const bool ignores = workspace.status({".gitignore"}) || env.areas.repository();
  return ignores ? " What .gitignore lists is skipped unless it is given as `path`." : "";
}

std::string run_ripgrep(ToolEnvironment& env, const RipgrepJob& job, const Context& context,
                        const RipgrepSink& sink) {
  return RipgrepRun(env, job, context, sink).run();
}

}  // namespace tenon
