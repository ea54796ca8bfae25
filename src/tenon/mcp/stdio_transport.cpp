#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include "tenon/core/text.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/mcp/transport.hpp"
#include "tenon/os/process.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

class StdioTransport final : public Transport {
 public:
  StdioTransport(const ServerConfig& config, const Surroundings& surroundings) {
    Launch launch{config.command, config.variables};
    launch.environment.insert(surroundings.environment.begin(), surroundings.environment.end());
    std::string& program = launch.argv.front();
    if (!contains(program, "/")) {
      const auto found = find_program(program, launch.environment);
      if (!found)
        throw ToolError(fmt::format(
            "There is no program \"{}\" on PATH. One in the workspace must be named by its path.",
            program));
      program = *found;
    }
    const std::filesystem::path start = surroundings.folder / config.folder;
    const Fd folder = checked_fd(::open(start.c_str(), O_PATH | O_CLOEXEC), start.native());
    launch.folder = folder.get();
    launch.fds = {input_.theirs.get(), output_.write.get(), errors_.write.get()};
    process_.emplace(tied_to(lifeline_.read.get(), std::move(launch)));
    input_.theirs = Fd();
    output_.write = Fd();
  }

  /// The end of its input asks a server to finish. It has a moment for that.
  ~StdioTransport() override {
    input_.ours = Fd();
    try {
      wait_readable({process_->exit_fd()}, Clock::now() + 300ms, {});
    } catch (const std::exception&) {  // It is killed all the same.
    }
  }

  std::optional<Json> exchange(const Json& request, const std::vector<std::string>& /*headers*/,
                               Deadline deadline, const std::stop_token& stop) override {
    pollfd ended{process_->exit_fd(), POLLIN, 0};
    if (std::exchange(has_been_asked_, true) && ::poll(&ended, 1, 0) == 1)
      throw Disconnected("It has ended.", true);
    notify(request);
    std::optional<Json> response;
    for (std::size_t received = 0; !response && Clock::now() < deadline;) {
      const Deadline next = unsent_.empty() ? deadline : std::min(deadline, Clock::now() + 1ms);
      const auto ready =
          wait_readable({output_.read.get(), errors_.read.get(), process_->exit_fd()}, next, stop);
      if (ready == 0U) received += read_output(member(request, "id"), response);
      if (ready == 1U) read_errors();
      if (ready == 2U) throw_ended();
      if (received > kMaxMessageBytes || (!response && strays_ > kMaxStrayLines)) {
        throw Disconnected(
            fmt::format("It flooded its output, past {} or {} lines, with no response.",
                        human_size(kMaxMessageBytes), kMaxStrayLines));
      }
      flush();
    }
    strays_ = 0;
    return response;
  }

  void notify(const Json& message) override {
    unsent_ += to_text(message) + "\n";
    flush();
  }

 private:
  static constexpr std::size_t kMaxStrayLines = 100'000;

  /// A socket, unlike a pipe, can be written without a signal if the server has gone.
  void flush() {
    if (unsent_.empty()) return;
    const ssize_t size =
        ::send(input_.ours.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size > 0) unsent_.erase(0, static_cast<std::size_t>(size));
    if (size < 0 && errno != EAGAIN && errno != EINTR) unsent_.clear();
  }

  /// What is no message, or answers a request that was given up, is passed over.
  std::size_t read_output(const Json& id, std::optional<Json>& response) {
    const std::size_t size = read_some(output_.read.get(), buffer_, "Cannot read from the server");
    if (size == 0) output_.read = Fd();
    lines_.feed({buffer_.data(), size}, [&](std::string_view line) {
      ++strays_;
      Json message =
          line.starts_with('{') ? try_parse_json(make_valid_utf8(line)).value_or(Json()) : Json();
      if (!message.contains("id")) return;
      if (message.contains("method")) return notify(response_to_server(message));
      if (message["id"] == id || (message["id"].is_null() && message.contains("error")))
        response = std::move(message);
    });
    return size;
  }

  void read_errors() {
    constexpr std::size_t kKeptBytes = 600;
    const std::size_t size = read_some(errors_.read.get(), buffer_, "Cannot read from the server");
    last_words_ = std::string(tail_bytes(last_words_.append(buffer_.data(), size), kKeptBytes));
  }

  [[noreturn]] void throw_ended() {
    process_->kill_group();
    throw Disconnected(fmt::format("It ended with {}. {}", describe(process_->wait()),
                                   make_valid_utf8(trim(last_words_))));
  }

  Pipe lifeline_ = make_pipe();
  SocketPair input_ = make_socket_pair(SOCK_STREAM);
  Pipe output_ = make_pipe();
  Pipe errors_ = make_pipe();
  std::optional<Process> process_;
  std::vector<char> buffer_ = std::vector<char>(65536);
  LineSplitter lines_;
  std::size_t strays_ = 0;
  bool has_been_asked_ = false;
  std::string unsent_;
  std::string last_words_;
};

}  // namespace

std::unique_ptr<Transport> stdio_transport(const ServerConfig& config,
                                           const Surroundings& surroundings) {
  return std::make_unique<StdioTransport>(config, surroundings);
}

}  // namespace tenon::mcp
