#include <fmt/format.h>

#include <thread>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/protocol.hpp"
#include "tenon/mcp/transport.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"
#include "tenon/os/socket.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

/// A server blocks when one of its pipes is full, so they are always read: by the caller during a
/// call, and by a background thread between calls. The two never run together, so there is no lock.
class StdioTransport final : public Transport {
 public:
  StdioTransport(const ServerConfig& config, const LaunchContext& context) {
    const LaunchPlan plan = trusted_launch(config, context);
    prepare_launch(plan, context);
    advice_ = plan.advice;
    Launch launch{plan.argv, plan.environment};
    const Fd folder = open_folder(plan.folder);
    launch.folder = folder.get();
    launch.fds = {input_.theirs.get(), output_.write.get(), errors_.write.get()};
    process_.emplace(tied_to(lifeline_.read.get(), std::move(launch)));
    input_.theirs = Fd();
    output_.write = Fd();
  }

  /// Closing its input asks the server to exit. It is killed if it does not do so promptly.
  ~StdioTransport() override {
    idle_reader_ = {};
    input_.ours = Fd();
    drain(Clock::now() + 300ms, {});
  }

  std::optional<Json> exchange(const Json& request, const std::vector<std::string>& /*headers*/,
                               Deadline deadline, const std::stop_token& stop) override {
    idle_reader_ = {};
    const ScopeExit resume([this] { start_idle_reader(); });
    if (std::exchange(has_been_called_, true) && is_readable_now(process_->exit_fd()))
      throw Disconnected("It has exited.", true);
    send(request);
    Pending pending{member(request, "id")};
    while (!pending.response && Clock::now() < deadline) {
      if (!transfer(&pending, deadline, stop)) throw_exited();
      if (pending.bytes > json_rpc::kMaxMessageBytes ||
          (!pending.response && pending.lines > kMaxLines)) {
        throw Disconnected(
            fmt::format("It flooded its output with over {} or {} lines, and no response.",
                        human_size(json_rpc::kMaxMessageBytes), kMaxLines));
      }
    }
    if (pending.response) advice_.clear();
    return std::move(pending.response);
  }

  void notify(const Json& message) override {
    idle_reader_ = {};
    const ScopeExit resume([this] { start_idle_reader(); });
    send(message);
  }

 private:
  static constexpr std::size_t kMaxLines = 100'000;
  static constexpr std::size_t kMaxReplyBytes = 1'000'000;

  /// A request that waits for its response, and how much output has arrived in the meantime.
  struct Pending {
    const Json& id;
    std::optional<Json> response = {};
    std::size_t bytes = 0;
    std::size_t lines = 0;
  };

  void start_idle_reader() {
    try {
      idle_reader_ = std::jthread([this](const std::stop_token& stop) { drain(kNever, stop); });
    } catch (const std::exception&) {  // Without a thread, the pipes are read at the next call.
    }
  }

  void drain(Deadline deadline, const std::stop_token& stop) {
    try {
      while (Clock::now() < deadline && transfer(nullptr, deadline, stop)) {
      }
    } catch (const std::exception&) {  // It was stopped, or the next call will report the error.
    }
  }

  /// Reads and writes one chunk. Returns false if the server has exited and its pipes are empty.
  bool transfer(Pending* pending, Deadline deadline, const std::stop_token& stop) {
    if (!unsent_.empty())
      deadline = std::min(deadline, Clock::now() + (pending == nullptr ? 20ms : 1ms));
    const auto ready = wait_readable({output_.read.get(), errors_.read.get(), process_->exit_fd()},
                                     deadline, stop);
    if (ready == 0U) read_output(pending);
    if (is_readable_now(errors_.read.get())) read_errors();  // Even if the output never pauses.
    flush();
    return ready != 2U;
  }

  void send(const Json& message) {
    unsent_ += json_rpc::to_line(message);
    flush();
  }

  void flush() {
    if (unsent_.empty()) return;
    unsent_.erase(0, send_some(input_.ours.get(), unsent_, false).value_or(unsent_.size()));
    if (unsent_.empty()) reply_bytes_ = 0;
  }

  /// A server that sends requests but does not read its input gets only the first replies.
  void reply_to(const Json& request) {
    if (reply_bytes_ > kMaxReplyBytes) return;
    const std::string line = json_rpc::to_line(response_to_server(request));
    reply_bytes_ += line.size();
    unsent_ += line;
  }

  /// Ignores notifications, lines that are not messages, and responses to cancelled requests.
  void read_output(Pending* pending) {
    const std::size_t size = read_some(output_.read.get(), buffer_, "Cannot read from the server");
    if (size == 0) output_.read = Fd();
    if (pending != nullptr) pending->bytes += size;
    lines_.feed({buffer_.data(), size}, [&](std::string_view line) {
      if (pending != nullptr) ++pending->lines;
      Json message = line.starts_with('{') ? json_or_null(make_valid_utf8(line)) : Json();
      if (json_rpc::is_request(message)) return reply_to(message);
      if (pending == nullptr || !message.contains("id")) return;
      if (message["id"] == pending->id || (message["id"].is_null() && message.contains("error")))
        pending->response = std::move(message);
    });
  }

  void read_errors() {
    constexpr std::size_t kKeptBytes = 600;
    const std::size_t size = read_some(errors_.read.get(), buffer_, "Cannot read from the server");
    log_tail_ = std::string(tail_bytes(log_tail_.append(buffer_.data(), size), kKeptBytes));
  }

  [[noreturn]] void throw_exited() {
    process_->kill_group();
    throw Disconnected(fmt::format("It ended with {}. {}{}", describe(process_->wait()),
                                   advice_.empty() ? "" : advice_ + " ",
                                   make_valid_utf8(trim(log_tail_))));
  }

  Pipe lifeline_ = make_pipe();
  SocketPair input_ = make_socket_pair(SocketType::stream);  ///< A pipe could raise SIGPIPE.
  Pipe output_ = make_pipe();
  Pipe errors_ = make_pipe();
  std::optional<Process> process_;
  std::vector<char> buffer_ = std::vector<char>(65536);
  json_rpc::LineSplitter lines_;
  bool has_been_called_ = false;
  std::string unsent_;
  std::size_t reply_bytes_ = 0;  ///< Queued since `unsent_` was last empty.
  std::string log_tail_;
  std::string advice_;  ///< Until its first response.
  std::jthread idle_reader_;
};

}  // namespace

std::unique_ptr<Transport> stdio_transport(const ServerConfig& config,
                                           const LaunchContext& context) {
  return std::make_unique<StdioTransport>(config, context);
}

LaunchPlan trusted_launch(const ServerConfig& config, const LaunchContext& context) {
  LaunchPlan plan;
  try {
    plan = plan_launch(config, context);
  } catch (const Error& error) {
    throw ToolError(error.what());
  }
  if (plan.code == config.trusted_code) return plan;
  throw ToolError(
      "Its code in the workspace has changed since it was trusted. The user can check it, run "
      "`tenon trust`, and then use /reload.");
}

}  // namespace tenon::mcp
