#include "tenon/os/ip_address.hpp"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kV4Offset = 12;

IpAddress mapped_v4(const void* four_bytes) {
  IpAddress address;
  address.bytes[10] = address.bytes[11] = 0xFF;
  std::memcpy(&address.bytes[kV4Offset], four_bytes, 4);
  return address;
}

std::vector<IpAddress> look_up(const std::string& host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  std::vector<IpAddress> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (entry->ai_family == AF_INET) {
      found.push_back(mapped_v4(&reinterpret_cast<const sockaddr_in*>(entry->ai_addr)->sin_addr));
    } else if (entry->ai_family == AF_INET6) {
      std::memcpy(found.emplace_back().bytes.data(),
                  &reinterpret_cast<const sockaddr_in6*>(entry->ai_addr)->sin6_addr,
                  sizeof(in6_addr));
    }
  }
  return found;
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(const std::string& text) {
  IpAddress address;
  if (::inet_pton(AF_INET, text.c_str(), address.bytes.data()) == 1)
    return mapped_v4(address.bytes.data());
  if (::inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes.at(is_v4() ? kV4Offset : 0), buffer.data(),
              buffer.size());
  return buffer.data();
}

bool IpAddress::is_within(std::string_view range) const {
  const std::vector<std::string_view> parts = split(range, '/');
  const std::optional<IpAddress> base = parse(std::string(parts.front()));
  if (!base || parts.size() != 2) return false;
  const std::size_t bits = std::strtoul(std::string(parts[1]).c_str(), nullptr, 10) +
                           (contains(range, ":") ? 0 : 8 * kV4Offset);
  for (std::size_t bit = 0; bit < std::min(bits, 8 * bytes.size()); ++bit) {
    if (((bytes.at(bit / 8) ^ base->bytes.at(bit / 8)) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool IpAddress::is_private() const {
  // 198.18.0.0/15 is not listed, because transparent proxies give public hosts such addresses.
  constexpr std::array kRanges = {
      "0.0.0.0/8",      "10.0.0.0/8",   "100.64.0.0/10",  "127.0.0.0/8", "169.254.0.0/16",
      "172.16.0.0/12",  "192.0.0.0/24", "192.168.0.0/16", "224.0.0.0/3", "::/96",
      "64:ff9b:1::/48", "fc00::/6",     "fe80::/9",       "ff00::/8"};
  if (is_within("64:ff9b::/96")) return mapped_v4(&bytes[kV4Offset]).is_private();  // NAT64.
  if (is_within("2002::/16")) return mapped_v4(&bytes[2]).is_private();             // 6to4.
  return std::ranges::any_of(kRanges, [this](const char* range) { return is_within(range); });
}

std::vector<IpAddress> loopback_addresses() {
  return {*IpAddress::parse("127.0.0.1"), *IpAddress::parse("::1")};
}

std::vector<IpAddress> resolve_host(const std::string& host, const std::stop_token& stop) {
  if (const auto literal = IpAddress::parse(host)) return {*literal};
  struct Lookup {
    std::mutex mutex;
    std::condition_variable_any done;
    std::optional<std::vector<IpAddress>> found;
  };
  const auto lookup = std::make_shared<Lookup>();
  // getaddrinfo can't be interrupted, so its thread may outlive this call.
  std::thread([lookup, host] {
    std::vector<IpAddress> found = look_up(host);
    const std::lock_guard lock(lookup->mutex);
    lookup->found = std::move(found);
    lookup->done.notify_all();
  }).detach();
  std::unique_lock lock(lookup->mutex);
  lookup->done.wait_for(lock, stop, std::chrono::seconds(30),
                        [&] { return lookup->found.has_value(); });
  throw_if_stopped(stop);
  return lookup->found.value_or(std::vector<IpAddress>());
}

}  // namespace tenon
