#include "tenon/sandbox/tier_probe.hpp"

#include "tenon/core/make_error.hpp"

namespace tenon {
namespace {

/// Returns why the tier is not available, or "".
std::string probe_tier(Tier tier, const EmptyPlan& plan_for, const ProbeCache& cache) {
  if (tier == Tier::off) return "";
  if (tier == Tier::landlock && landlock_version() < kLandlockForCommands) {
    return "it needs Linux 6.2 or later, with Landlock turned on";
  }
  if (tier == Tier::bubblewrap && cache.is_valid()) return "";
  try {
    const InstancePlan plan = plan_for(tier);
    if (tier == Tier::bubblewrap && plan.bubblewrap.empty()) return "bwrap is not installed";
    const SandboxInstance instance(plan, {});
    if (tier == Tier::bubblewrap) cache.write();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

TierChoice choose_tier(std::optional<Tier> wanted, const EmptyPlan& plan_for,
                       const ProbeCache& cache) {
  const Tier best = wanted.value_or(Tier::bubblewrap);
  const std::string error = probe_tier(best, plan_for, cache);
  if (error.empty()) return {best};
  if (wanted)
    throw config_error(
        "The sandbox {} is not available: {}\nFix that, or choose another with --sandbox.",
        name_of(best), error);
  const std::string no_landlock = probe_tier(Tier::landlock, plan_for, cache);
  if (!no_landlock.empty())
    return {
        Tier::off,
        fmt::format(
            "There is no sandbox, so every command needs approval. Bubblewrap: {}. Landlock: {}.",
            error, no_landlock)};
  return {Tier::landlock,
          fmt::format("The sandbox is Landlock, because bubblewrap is not available ({}). Commands "
                      "can change .git and .tenon, and read .env files in the workspace, and "
                      "change the modes and times of your files outside it.",
                      error)};
}

}  // namespace tenon
