#include "tenon/sandbox/tier_probe.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/os/installation.hpp"
#include "tenon/sandbox/apparmor.hpp"
#include "tenon/sandbox/probe_cache.hpp"

namespace tenon {
namespace {

struct Probe {
  std::string error;  ///< Why the tier is not available, or "".
  fs::path bubblewrap = {};
};

Probe start_empty(const EmptyPlan& plan_for, Tier tier, const fs::path& bubblewrap) {
  try {
    const SandboxInstance instance(plan_for(tier, bubblewrap), {});
    return {"", bubblewrap};
  } catch (const std::runtime_error& error) {
    return {error.what()};
  }
}

Probe probe_landlock(const EmptyPlan& plan_for) {
  if (landlock_version() < kLandlockForCommands)
    return {"it needs Linux 6.2 or later, with Landlock turned on"};
  return start_empty(plan_for, Tier::landlock, {});
}

Probe probe_bubblewrap(const EmptyPlan& plan_for, const std::vector<fs::path>& programs,
                       const fs::path& cache) {
  const auto entry_for = [&](const fs::path& program) {
    return ProbeCache(cache, {programs.data(), &program + 1});
  };
  for (const fs::path& program : programs) {
    if (entry_for(program).is_valid()) return {"", program};
  }
  Probe probe{"bwrap is not installed"};
  for (const fs::path& program : programs) {
    probe = start_empty(plan_for, Tier::bubblewrap, program);
    if (!probe.error.empty()) continue;
    entry_for(program).write();
    break;
  }
  return probe;
}

std::string how_to_get_bubblewrap(bool is_installed) {
  if (!is_installed) return "For the full sandbox, install bubblewrap.";
  if (!apparmor_restricts_namespaces()) return "For the full sandbox, allow user namespaces.";
  return "AppArmor lets only programs that have a profile use namespaces. For the full sandbox, "
         "run this once, and start tenon again:\n" +
         command_to_allow_namespaces(this_program());
}

}  // namespace

TierChoice choose_tier(std::optional<Tier> wanted, const EmptyPlan& plan_for,
                       const std::vector<fs::path>& bubblewraps, const fs::path& cache) {
  const Tier best = wanted.value_or(Tier::bubblewrap);
  if (best == Tier::off) return {best};
  const auto [error, bubblewrap] = best == Tier::landlock
                                       ? probe_landlock(plan_for)
                                       : probe_bubblewrap(plan_for, bubblewraps, cache);
  if (error.empty()) return {best, "", bubblewrap};
  const std::string remedy =
      best == Tier::bubblewrap ? how_to_get_bubblewrap(!bubblewraps.empty()) : "";
  if (wanted)
    throw config_error(
        "The sandbox {} is not available: {}\nFix that, or choose another with --sandbox.{}",
        name_of(best), error, remedy.empty() ? "" : " " + remedy);
  const std::string no_landlock = probe_landlock(plan_for).error;
  if (!no_landlock.empty())
    return {Tier::off, fmt::format("There is no sandbox, so every command needs approval. "
                                   "Bubblewrap: {}. Landlock: {}. {}",
                                   error, no_landlock, remedy)};
  return {Tier::landlock,
          fmt::format("The sandbox is Landlock, because bubblewrap is not available ({}). Commands "
                      "can change .git and .tenon, and read .env files in the workspace, and "
                      "change the modes and times of your files outside it. {}",
                      error, remedy)};
}

}  // namespace tenon
