#include "tenon/sandbox/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "tenon/os/before_main.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/sandbox/landlock.hpp"
#include "tenon/sandbox/protection.hpp"
#include "tenon/sandbox/protocol.hpp"
#include "tenon/sandbox/seccomp.hpp"

namespace tenon {
namespace {

constexpr std::string_view kSupervisorFlag = "--tenon-supervise";
constexpr int kCannotRun = 127;  // As in a shell.

/// Adopts the orphans among this process's descendants, so that none can escape.
class Reaper {
 public:
  Reaper() {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    ended_ = checked_fd(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd");
  }

  /// Readable when there is something to reap.
  int fd() const { return ended_.get(); }

  /// Reaps the children that have exited. Returns false when no child is left.
  bool reap(const std::function<void(pid_t, int status)>& on_end = {}) const {
    signalfd_siginfo info{};
    while (::read(fd(), &info, sizeof info) > 0) {
    }
    while (true) {
      int status = 0;
      const pid_t pid = ::waitpid(-1, &status, WNOHANG | __WALL);
      if (pid <= 0) return pid == 0;
      if (on_end) on_end(pid, status);
    }
  }

  /// Kills the children repeatedly, because their own children are adopted as they die.
  void kill_all() const {
    const Deadline deadline = Clock::now() + std::chrono::seconds(2);  // One may now run as root.
    while (reap() && Clock::now() < deadline) {
      for (const pid_t child : children()) {
        ::kill(-child, SIGKILL);
        ::kill(child, SIGKILL);
      }
      wait_readable({fd()}, Clock::now() + std::chrono::milliseconds(10), {});
    }
  }

  static void terminate_all() {
    for (const pid_t child : children()) {
      if (::kill(-child, SIGTERM) != 0) ::kill(child, SIGTERM);
    }
  }

 private:
  static std::vector<pid_t> children() {
    std::vector<pid_t> found;
    const Fd proc = checked_fd(::open("/proc", O_PATH | O_CLOEXEC), "/proc");
    list_folder(proc.get(), [&](std::string_view name, FileKind) {
      const pid_t pid = std::atoi(std::string(name).c_str());
      siginfo_t info{};  // Only a child can be waited for.
      if (pid > 0 && ::waitid(P_PID, static_cast<id_t>(pid), &info,
                              WEXITED | WNOHANG | WNOWAIT | __WALL) == 0) {
        found.push_back(pid);
      }
    });
    return found;
  }

  Fd ended_;
};

/// Waits for the command. Returns false if tenon cancelled it first.
bool await_command(const Reaper& reaper, pid_t command, int reply) {
  std::optional<ExitStatus> status;
  while (!status) {
    if (char order = 0; wait_readable({reaper.fd(), reply}, kNever, {}) != 0U) {
      if (::read(reply, &order, 1) != 1) break;
      Reaper::terminate_all();
    }
    reaper.reap([&](pid_t pid, int raw) {
      if (pid == command) status = exit_status(raw);
    });
  }
  if (status) send_status(reply, {*status, reaper.reap()});
  return status.has_value();
}

/// Waits for what the command left in the background. When tenon no longer reads their output,
/// this does, so that they neither block nor get SIGPIPE.
void await_leftovers(const Reaper& reaper, int reply, int output) {
  std::array<char, 65536> buffer;
  for (int discarded = -1; reaper.reap();) {
    const auto ready = wait_readable({reaper.fd(), reply, discarded}, kNever, {});
    if (ready == 1U && ::read(reply, buffer.data(), 1) != 1) return reaper.kill_all();
    if (ready == 1U && buffer[0] == kTerminate.front()) Reaper::terminate_all();
    if (ready == 1U && buffer[0] == kDiscard.front()) discarded = output;
    if (ready == 2U && ::read(output, buffer.data(), buffer.size()) == 0) discarded = -1;
  }
}

void run_request(const Reaper& reaper, ExecRequest request) {
  const int output = request.output.write.get();
  pid_t command = -1;
  try {
    if (::chdir(request.command.folder.c_str()) != 0) throw_errno(request.command.folder);
    command = spawn({request.command.argv,
                     request.command.environment,
                     -1,
                     {request.input.get(), output, request.errors.get()}});
  } catch (const std::exception& error) {
    write_all(output, fmt::format("{}\n", error.what()), "write");
    return send_status(request.reply.get(), {{kCannotRun, 0}});
  }
  request.output.write = Fd();
  request.errors = Fd();
  if (!await_command(reaper, command, request.reply.get())) {
    reaper.kill_all();
    return send_status(request.reply.get(), {{0, SIGKILL}});
  }
  await_leftovers(reaper, request.reply.get(), request.output.read.get());
}

/// Runs `body` in a child, which never returns into the caller.
pid_t fork_to(const std::function<void()>& body) {
  const pid_t pid = ::fork();
  if (pid != 0) return pid;
  try {
    body();
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    ::_exit(::write(STDERR_FILENO, message.data(), message.size()) < 0 ? 2 : 1);
  }
  ::_exit(0);
}

/// A worker is the parent of one command at a time, so it knows which processes are that command's.
/// Once they have all ended, it offers itself for the next command, which saves a fork.
void work(ExecRequest first, int server) {
  const Reaper reaper;
  for (std::optional request(std::move(first)); request; request = receive_request(server)) {
    run_request(reaper, std::move(*request));
    if (reaper.reap() || ::chdir("/") != 0 || ::send(server, "", 1, MSG_NOSIGNAL) != 1) return;
  }
}

/// Returns false if the worker is busy or gone.
bool pass_to_worker(const Fd& worker, ExecRequest& request) {
  if (char offer = 0; !worker || ::recv(worker.get(), &offer, 1, MSG_DONTWAIT) != 1) return false;
  request.command.input = request.input.get();
  request.command.errors = request.errors.get();
  try {
    send_request(worker.get(), request.command, request.reply.get(), request.output);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

/// `worker` becomes the socket to the new one. The old one then ends with its command.
void start_worker(Fd& worker, ExecRequest request) {
  SocketPair sockets = make_socket_pair(SocketType::packets);
  worker = std::move(sockets.ours);
  fork_to([&] {
    ::close(kControlFd);
    worker = Fd();
    work(std::move(request), sockets.theirs.get());
  });
}

/// `lifeline` closes when the monitor dies. If either process dies, the other kills what remains.
void serve_requests(const SupervisorOptions& options, int lifeline) {
  const std::string& tier = options.tier;
  Fd network(tier == "bubblewrap" && options.network == NetworkAccess::none
                 ? ::open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC)
                 : -1);
  ::close(kLivenessFd);
  if (tier == "bubblewrap" && options.isolates_sockets) allow_moves(kRulesetFd);
  if (tier == "landlock" || options.isolates_sockets) enter_landlock(Fd(kRulesetFd).get());
  if (tier != "off")
    restrict_system_calls({tier == "bubblewrap", options.network, options.isolates_sockets});
  const Reaper reaper;
  send_descriptor(kControlFd, std::exchange(network, Fd()).get());  // It also means "ready".
  Fd worker;
  while (wait_readable({lifeline, kControlFd}, kNever, {}) == 1U) {
    std::optional<ExecRequest> request = receive_request(kControlFd);
    if (!request) break;
    reaper.reap();
    if (!pass_to_worker(worker, *request)) start_worker(worker, std::move(*request));
  }
  reaper.kill_all();
}

int supervise(const SupervisorOptions& options) {
  constexpr int kTripwireMilliseconds = 10;
  if (!close_descriptors_from(kLivenessFd + 1)) return 1;
  ::prctl(PR_SET_DUMPABLE, 0);         // Commands can't trace it, or open its descriptors.
  ::prctl(PR_SET_NAME, "supervisor");  // It must outlive `pkill tenon`, to clean up.
  sigset_t signals;
  sigfillset(&signals);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);

  const Reaper reaper;
  Pipe lifeline = make_pipe();
  const pid_t server = fork_to([&] {
    lifeline.write = Fd();
    serve_requests(options, lifeline.read.get());
  });
  std::array<pollfd, 2> watched = {{{kControlFd, POLLRDHUP, 0}, {reaper.fd(), POLLIN, 0}}};
  for (bool serving = server > 0; serving && watched[0].revents == 0;) {
    ::poll(watched.data(), watched.size(), options.tripwires.empty() ? -1 : kTripwireMilliseconds);
    serving = std::ranges::none_of(options.tripwires, is_tripped);
    reaper.reap([&](pid_t pid, int) { serving = serving && pid != server; });
  }
  reaper.kill_all();
  for (const Tripwire& tripwire : options.tripwires) {
    if (is_tripped(tripwire)) write_all(STDERR_FILENO, revert(tripwire), "write");
  }
  if (status_of(kLivenessFd).is_file()) set_time_to_now(kLivenessFd);
  return 0;
}

/// Runs before `main`, so any program that links this library can be its own supervisor.
void supervise_if_asked(int argc, char** argv) {
  if (argc < 5 || argv[1] != kSupervisorFlag) return;
  try {
    SupervisorOptions options{
        argv[2], static_cast<NetworkAccess>(argv[3][0] - '0'), argv[4][0] == '1', {}};
    for (int i = 5; i + 1 < argc; i += 2) options.tripwires.push_back({argv[i], argv[i + 1]});
    ::_exit(supervise(options));
  } catch (const std::exception&) {
    ::_exit(1);
  }
}
TENON_BEFORE_MAIN(supervise_if_asked);

}  // namespace

std::vector<std::string> supervisor_arguments(const fs::path& helper,
                                              const SupervisorOptions& options) {
  std::vector<std::string> words = {helper, std::string(kSupervisorFlag), options.tier,
                                    std::to_string(static_cast<int>(options.network)),
                                    options.isolates_sockets ? "1" : "0"};
  for (const Tripwire& tripwire : options.tripwires)
    words.insert(words.end(), {tripwire.path, tripwire.link});
  return words;
}

}  // namespace tenon
