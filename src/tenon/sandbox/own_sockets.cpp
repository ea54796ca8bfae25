#include "tenon/sandbox/own_sockets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// /proc/net/unix has each path as it was bound, so it may be relative to an unknown folder.
bool lists_socket(std::string_view table, const fs::path& socket) {
  for (std::string_view rest = socket.native(); !rest.empty();
       rest.remove_prefix(std::min(rest.find('/'), rest.size() - 1) + 1)) {
    for (const std::string_view start : {" ", " ./", " ../"}) {
      if (contains(table, fmt::format("{}{}\n", start, rest))) return true;
    }
  }
  return false;
}

}  // namespace

/// The instance has its own network namespace, whose table lists the sockets that it has bound.
void drop_own_sockets(std::vector<Guard>& guards, const std::vector<Guard>& known,
                      SandboxInstance& instance, const std::stop_token& stop) {
  const auto is_new = [&](const Guard& guard) {
    return guard.kind == GuardKind::socket && std::ranges::count(known, guard) == 0;
  };
  if (std::ranges::none_of(guards, is_new) || !instance.network() || !instance.alive()) return;
  std::string table;
  instance.start({{"/bin/cat", "/proc/net/unix"}, "/", {}})
      .wait(Clock::now() + std::chrono::seconds(10), stop, [&](std::string_view bytes) {
        table += bytes;
        return true;
      });
  std::erase_if(guards, [&](const Guard& guard) {
    return is_new(guard) && lists_socket(table, guard.grant.path);
  });
}

}  // namespace tenon
