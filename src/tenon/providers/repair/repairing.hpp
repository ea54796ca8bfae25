#pragma once

#include <memory>

#include "tenon/core/provider.hpp"

namespace tenon {

/// Takes out of a reply's text what the server should have: `<think>` text becomes reasoning, and
/// calls written as text become calls. Each is a `repair` notice. Text that may turn out to be
/// either is held back until that is known. Owns the provider that it wraps.
class RepairingProvider final : public Provider {
 public:
  explicit RepairingProvider(std::unique_ptr<Provider> inner) : inner_(std::move(inner)) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::unique_ptr<Provider> inner_;
};

}  // namespace tenon
