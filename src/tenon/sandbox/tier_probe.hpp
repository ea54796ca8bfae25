#pragma once

#include "tenon/sandbox/planner.hpp"
#include "tenon/sandbox/probe_cache.hpp"

namespace tenon {

struct TierChoice {
  Tier tier;
  /// Says why no better tier is available, and what this one does not protect. It is "" if the tier
  /// was requested or is the best.
  std::string shortfall = {};
};

/// Gives the plan of an empty instance of a tier.
using EmptyPlan = std::function<InstancePlan(Tier)>;

/// Tries each tier by starting an empty instance. Throws Error if `wanted` is not available.
TierChoice choose_tier(std::optional<Tier> wanted, const EmptyPlan& plan_for,
                       const ProbeCache& cache);

}  // namespace tenon
