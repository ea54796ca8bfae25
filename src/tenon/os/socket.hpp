#pragma once

#include "tenon/os/fd.hpp"

namespace tenon {

struct SocketPair {
  Fd ours;
  Fd theirs;
};
enum class SocketType { stream, packets };
SocketPair make_socket_pair(SocketType type);

/// Returns the number of bytes sent, or nothing if the other end is closed. Unlike a write to a
/// pipe, this never raises SIGPIPE. Without `wait`, it sends only what fits in the buffer.
std::optional<std::size_t> send_some(int socket, std::string_view bytes, bool wait);

/// Signals the end of the data to the other end. A `send_some` that is waiting fails.
void stop_sending(int socket);

/// Sends a copy of `fd` over a Unix socket, or a message without one if it is negative.
void send_descriptor(int socket, int fd);

/// Waits for such a message. Returns nothing if the other end is closed.
std::optional<Fd> receive_descriptor(int socket);

int free_loopback_port();

/// Whether a process has the Unix socket at `handle` bound. That process notices nothing.
bool is_bound(const Fd& handle);

}  // namespace tenon
