#include "tenon/sandbox/private_network.hpp"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "tenon/os/before_main.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/os/tcp.hpp"

namespace tenon {
namespace {

constexpr std::string_view kJoinFlag = "--tenon-join";

bool enter_network(const Fd& name_space) {
  if (::setns(name_space.get(), CLONE_NEWNET) == 0) return true;
  const Fd owner(::ioctl(name_space.get(), NS_GET_USERNS));
  return ::setns(owner.get(), CLONE_NEWUSER) == 0 && ::setns(name_space.get(), CLONE_NEWNET) == 0;
}

/// Each request on standard input is one byte: '4' or '6'.
void serve_sockets() {
  for (char family = 0; ::read(STDIN_FILENO, &family, 1) == 1;) {
    try {
      send_descriptor(STDIN_FILENO, local_socket(family == '6').get());
    } catch (const std::system_error&) {
      send_descriptor(STDIN_FILENO, -1);
    }
  }
}

/// Runs before `main`, like the supervisor. After the flag come a descriptor's number and a command
/// line. Without a command line, it makes sockets.
void join_if_asked(int argc, char** argv) {
  if (argc < 3 || argv[1] != kJoinFlag) return;
  try {
    if (!enter_network(Fd(std::atoi(argv[2])))) ::_exit(1);
    if (argc == 3)
      serve_sockets();
    else
      ::execv(argv[3], argv + 3);
  } catch (const std::exception&) {  // tenon sees the socket close.
  }
  ::_exit(1);
}
TENON_BEFORE_MAIN(join_if_asked);

}  // namespace

void PrivateNetwork::join(Launch& launch) const {
  launch.argv.insert(launch.argv.begin(),
                     {helper_, std::string(kJoinFlag), std::to_string(launch.fds.size())});
  launch.fds.push_back(namespace_.get());
}

Fd PrivateNetwork::make_socket(bool is_v6) {
  const std::lock_guard lock(mutex_);
  if (!socket_maker_) {
    SocketPair sockets = make_socket_pair(SocketType::packets);
    Launch launch{.argv = {}, .fds = {sockets.theirs.get(), -1, -1}};
    join(launch);
    socket_maker_.emplace(launch);
    requests_ = std::move(sockets.ours);
  }
  send_some(requests_.get(), is_v6 ? "6" : "4", true);
  std::optional<Fd> socket = receive_descriptor(requests_.get());
  if (!socket)
    throw std::runtime_error("This system does not let tenon enter the sandbox's network.");
  if (!*socket)
    throw std::system_error(EAFNOSUPPORT, std::generic_category(), "Cannot create a socket");
  return std::move(*socket);
}

}  // namespace tenon
