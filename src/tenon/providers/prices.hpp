// What models cost. Pure.
#pragma once

#include <ctime>
#include <span>
#include <string>
#include <vector>

#include "tenon/core/message.hpp"

namespace tenon {

/// For a million tokens. A plain value.
struct Price {
  std::string models;  ///< Patterns, as for `names_model`.
  double input;
  double cached;
  double output;
  std::string currency = "USD";
  double cache_write_factor = 1;         ///< For input that the service adds to its cache.
  std::int64_t input_limit = INT64_MAX;  ///< A larger request has another price, which is unknown.
  bool has_peak_hours = false;           ///< DeepSeek's, in which it is double.

  /// For one request. Returns nothing if its cost is unknown.
  std::optional<Cost> of(const Usage& usage, std::time_t time) const;
};

std::vector<Price> list_prices(const std::string& preset, const std::string& url);

/// The list price of a preset's model at that URL, unless `own` has a row for the model.
std::optional<Price> price_of(const std::string& preset, const std::string& url,
                              const std::string& model, std::span<const Price> own);

}  // namespace tenon
