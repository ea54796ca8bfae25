#pragma once

#include <memory>
#include <set>

#include "tenon/core/images.hpp"
#include "tenon/core/provider.hpp"

namespace tenon {

/// Sends a line of text in place of each image that the model does not take. Services word their
/// refusals in many ways. So a request that fails is tried once without its new images, and if that
/// succeeds, they stay out. Owns the provider that it wraps.
class ImageFallback final : public Provider {
 public:
  ImageFallback(std::shared_ptr<Provider> inner, bool takes_images)
      : inner_(std::move(inner)), takes_images_(takes_images) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::shared_ptr<Provider> inner_;
  bool takes_images_;
  ImageFinder images_;
  // These two hold the ids of images.
  std::set<std::string> accepted_;
  std::set<std::string> refused_;
  std::set<std::string> withheld_;  ///< The user has been told that the model does not see these.
};

}  // namespace tenon
