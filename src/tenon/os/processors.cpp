#include "tenon/os/processors.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "tenon/os/files.hpp"

namespace tenon {

std::optional<int> processor_limit() {
  const long all = ::sysconf(_SC_NPROCESSORS_ONLN);
  long usable = all;
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    usable = CPU_COUNT(&allowed);
  long quota = 0;  // It stays 0 for "max".
  long period = 0;
  std::istringstream(read_or_empty("/sys/fs/cgroup/cpu.max")) >> quota >> period;
  if (quota > 0 && period > 0) usable = std::min(usable, std::max(1L, quota / period));
  return usable < all ? std::optional(static_cast<int>(usable)) : std::nullopt;
}

}  // namespace tenon
