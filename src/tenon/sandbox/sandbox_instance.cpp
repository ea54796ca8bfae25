#include "tenon/sandbox/sandbox_instance.hpp"

#include <poll.h>

#include <array>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/sandbox/bubblewrap.hpp"
#include "tenon/sandbox/landlock.hpp"
#include "tenon/sandbox/supervisor.hpp"

namespace tenon {
namespace {

constexpr std::chrono::seconds kMaxInstanceStart{60};
constexpr std::chrono::seconds kMaxKill{3};

Fd ruleset_for(const InstancePlan& plan) {
  if (plan.tier == Tier::off) return {};
  if (plan.tier == Tier::bubblewrap)
    return landlock_isolates_sockets() ? socket_ruleset(plan.granted) : Fd();
  MountPlan mounts = plan.mounts;
  mounts.add("/proc", Access::read);  // Landlock itself protects other processes' secrets there.
  for (const char* device :
       {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}) {
    mounts.add(device, Access::write);
  }
  mounts.add(plan.temporary, Access::write);
  return landlock_ruleset(mounts);
}

}  // namespace

std::string_view name_of(Tier tier) {
  constexpr std::array kNames = {"bubblewrap", "landlock", "off"};
  return kNames.at(static_cast<std::size_t>(tier));
}

SandboxInstance::SandboxInstance(const InstancePlan& plan, const std::stop_token& stop) {
  SocketPair sockets = make_socket_pair(SocketType::packets);
  control_ = std::move(sockets.ours);
  const Fd ruleset = ruleset_for(plan);
  SupervisorOptions supervisor{
      std::string(name_of(plan.tier)), plan.network, ruleset && landlock_isolates_sockets(), {}};
  if (plan.tier == Tier::bubblewrap) supervisor.tripwires = plan.mounts.effective_tripwires();
  Launch launch{
      .argv = supervisor_arguments(supervisor),
      .fds = {-1, -1, errors_.get(), sockets.theirs.get(), ruleset.get(), plan.liveness_fd}};
  std::vector<Fd> mounted;
  if (plan.tier == Tier::bubblewrap) mounted = wrap_in_bubblewrap(launch, plan);
  process_.emplace(launch);
  sockets.theirs = Fd();

  if (wait_readable({control_.get(), process_->exit_fd()}, Clock::now() + kMaxInstanceStart,
                    stop) &&
      receive_status(control_.get())) {
    return;
  }
  const std::string message(trim(read_from_start(errors_.get(), 500)));
  throw std::runtime_error(message.empty() ? "The supervisor did not start." : message);
}

SandboxInstance::~SandboxInstance() { shut_down(); }

void SandboxInstance::shut_down() {
  // Let the supervisor kill the remaining processes before it is killed itself. Its end of the
  // socket closes when its last process exits. Then bubblewrap has to reap them.
  stop_sending(control_.get());
  for (pollfd ended : {pollfd{control_.get(), POLLRDHUP, 0}, {process_->exit_fd(), POLLIN, 0}}) {
    ::poll(&ended, 1, std::chrono::milliseconds(kMaxKill).count());
  }
}

bool SandboxInstance::alive() const { return !is_readable_now(control_.get()); }

CommandEnd SandboxInstance::run(const Command& command, Deadline deadline,
                                const std::stop_token& stop, const OutputSink& sink) {
  SocketPair reply = make_socket_pair(SocketType::packets);
  const Pipe output = make_pipe();
  send_request(control_.get(), command, reply.theirs.get(), output);
  reply.theirs = Fd();
  const auto kill_and_drain = [&] {
    stop_sending(reply.ours.get());
    pump_output(output.read.get(), reply.ours.get(), Clock::now() + kMaxKill, {}, sink);
  };
  try {
    if (pump_output(output.read.get(), reply.ours.get(), deadline, stop, sink) ==
        PumpEnd::timed_out) {
      kill_and_drain();
      return {CommandEnd::Kind::timed_out};
    }
  } catch (const Interrupted&) {
    kill_and_drain();
    throw;
  }
  const std::optional<ExitStatus> status = receive_status(reply.ours.get());
  return status ? CommandEnd{CommandEnd::Kind::exited, *status}
                : CommandEnd{CommandEnd::Kind::lost};
}

CommandEnd SandboxInstance::run_last(const Command& command, Deadline deadline,
                                     const std::stop_token& stop, const OutputSink& sink) {
  const CommandEnd end = run(command, deadline, stop, sink);
  shut_down();
  const std::string reverted = read_from_start(errors_.get(), 10'000);
  if (reverted.empty()) return end;
  sink(reverted);
  return {CommandEnd::Kind::blocked};
}

}  // namespace tenon
