#include "tenon/sandbox/running_command.hpp"

#include "tenon/core/error.hpp"
#include "tenon/os/socket.hpp"

namespace tenon {

RunningCommand::RunningCommand(int control, const Command& command) {
  SocketPair reply = make_socket_pair(SocketType::packets);
  send_request(control, command, reply.theirs.get(), output_);
  reply_ = std::move(reply.ours);
}

/// Until the supervisor has something to say.
PumpEnd RunningCommand::pump(Deadline deadline, const std::stop_token& stop, const OutputSink& sink,
                             const SideChannel& side) {
  const auto kill_and_drain = [&] {
    stop_sending(reply_.get());
    pump_output(output_.read.get(), reply_.get(), Clock::now() + kMaxKill, {}, sink);
  };
  try {
    const PumpEnd end = pump_output(output_.read.get(), reply_.get(), deadline, stop, sink, side);
    if (end == PumpEnd::timed_out) kill_and_drain();
    return end;
  } catch (const Interrupted&) {
    kill_and_drain();
    throw;
  }
}

CommandEnd RunningCommand::wait(Deadline deadline, const std::stop_token& stop,
                                const OutputSink& sink, const SideChannel& side) {
  if (pump(deadline, stop, sink, side) == PumpEnd::timed_out) return {CommandEnd::Kind::timed_out};
  const std::optional<CommandStatus> status = receive_status(reply_.get());
  if (!status) return {CommandEnd::Kind::lost};
  has_leftovers_ = status->has_leftovers;
  return {CommandEnd::Kind::exited, status->exit};
}

bool RunningCommand::has_lasting_leftovers() const {
  constexpr std::chrono::milliseconds kMoment{200};
  if (has_leftovers_) wait_readable({reply_.get()}, Clock::now() + kMoment, {});
  return has_leftovers();
}

void RunningCommand::wait_for_leftovers(const std::stop_token& stop, const OutputSink& sink) {
  if (has_leftovers_) pump(kNever, stop, sink);
}

bool RunningCommand::kill_leftovers() {
  if (!has_leftovers()) return false;
  stop_sending(reply_.get());
  wait_readable({reply_.get()}, Clock::now() + kMaxKill, {});
  return true;
}

void RunningCommand::discard_output() {
  send_some(reply_.get(), kDiscard, false);
  output_ = {};
}

void RunningCommand::terminate() const { send_some(reply_.get(), kTerminate, false); }

}  // namespace tenon
