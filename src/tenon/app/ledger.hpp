#pragma once

#include <memory>
#include <mutex>

#include "tenon/core/provider.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/providers/prices.hpp"

namespace tenon {

/// What a session's requests have used so far. Thread-safe.
class Ledger {
 public:
  /// Starts again, from what a stored session has used.
  void reset(const std::vector<Spending>& earlier);
  /// One item for each model and currency, in the order of first use.
  std::vector<Spending> by_model() const;
  /// Returns all that was added since the last call.
  Usage take_latest();

  /// Gives each reply its cost, and counts it here. The result borrows this.
  std::unique_ptr<Provider> meter(std::shared_ptr<Provider> provider, std::string model,
                                  std::optional<Price> price);
  void add(const Spending& spent);

 private:
  mutable std::mutex mutex_;
  std::vector<Spending> totals_;
  Usage latest_;
};

}  // namespace tenon
