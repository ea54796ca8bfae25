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
  if (plan.calls) mounts.add(plan.calls->path(), Access::write);
  return landlock_ruleset(mounts, plan.ports);
}

NetworkAccess network_access(const InstancePlan& plan) {
  if (plan.network) return NetworkAccess::all;
  return plan.ports ? NetworkAccess::some_ports : NetworkAccess::none;
}

}  // namespace

std::string_view name_of(Tier tier) {
  constexpr std::array kNames = {"bubblewrap", "landlock", "off"};
  return kNames.at(static_cast<std::size_t>(tier));
}

SandboxInstance::SandboxInstance(const InstancePlan& plan, const std::stop_token& stop)
    : calls_(plan.calls), mounts_(std::make_shared<MountPlan>(plan.mounts)) {
  SocketPair sockets = make_socket_pair(SocketType::packets);
  control_ = std::move(sockets.ours);
  const Fd ruleset = ruleset_for(plan);
  SupervisorOptions supervisor{std::string(name_of(plan.tier)),
                               network_access(plan),
                               ruleset && landlock_isolates_sockets(),
                               {}};
  if (plan.tier == Tier::bubblewrap) supervisor.tripwires = plan.mounts.effective_tripwires();
  Launch launch{
      .argv = supervisor_arguments(plan.helper, supervisor),
      .fds = {-1, -1, errors_.get(), sockets.theirs.get(), ruleset.get(), plan.liveness_fd}};
  std::vector<Fd> mounted;
  if (plan.tier == Tier::bubblewrap) mounted = wrap_in_bubblewrap(launch, plan);
  if (plan.joins) plan.joins->join(launch);
  process_.emplace(launch);
  sockets.theirs = Fd();

  if (wait_readable({control_.get(), process_->exit_fd()}, Clock::now() + kMaxInstanceStart,
                    stop) == 0U) {
    if (std::optional<Fd> network = receive_descriptor(control_.get())) {
      network_ = plan.joins || !*network
                     ? plan.joins
                     : std::make_shared<PrivateNetwork>(std::move(*network), plan.helper);
      return;
    }
  }
  const std::string message(trim(read_from_start(errors_.get(), 500)));
  throw std::runtime_error(message.empty() ? "The supervisor did not start." : message);
}

SandboxInstance::~SandboxInstance() { shut_down(); }

std::string SandboxInstance::shut_down() {
  // Let the supervisor kill the remaining processes before it is killed itself. Its end of the
  // socket closes when its last process exits. Then bubblewrap has to reap them.
  stop_sending(control_.get());
  for (pollfd ended : {pollfd{control_.get(), POLLRDHUP, 0}, {process_->exit_fd(), POLLIN, 0}}) {
    ::poll(&ended, 1, std::chrono::milliseconds(kMaxKill).count());
  }
  return read_from_start(errors_.get(), 10'000);
}

bool SandboxInstance::alive() const { return !is_readable_now(control_.get()); }

CommandEnd SandboxInstance::run_last(const Command& command, Deadline deadline,
                                     const std::stop_token& stop, const OutputSink& sink,
                                     const SideChannel& side) {
  const CommandEnd end = start(command).wait(deadline, stop, sink, side);
  const std::string reverted = shut_down();
  if (reverted.empty()) return end;
  sink(reverted);
  return {CommandEnd::Kind::blocked};
}

}  // namespace tenon
