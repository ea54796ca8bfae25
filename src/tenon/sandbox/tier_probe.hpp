#pragma once

#include "tenon/sandbox/planner.hpp"

namespace tenon {

struct TierChoice {
  Tier tier;
  /// Says why no better tier is available, what this one does not protect, and how to get the best.
  /// It is "" if the tier was requested or is the best.
  std::string shortfall = {};
  fs::path bubblewrap = {};  ///< The program that works, in that tier.
};

/// Gives the plan of an empty instance of a tier.
using EmptyPlan = std::function<InstancePlan(Tier, const fs::path& bubblewrap)>;

/// Tries each tier by starting an empty instance, with each of `bubblewraps` in order. `cache` is
/// the file of a ProbeCache. Throws Error if `wanted` is not available.
TierChoice choose_tier(std::optional<Tier> wanted, const EmptyPlan& plan_for,
                       const std::vector<fs::path>& bubblewraps, const fs::path& cache);

}  // namespace tenon
