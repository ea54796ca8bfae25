#include "tenon/providers/image_fallback.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/images.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::string_view kTakesNoImages = "this model takes no images";
constexpr std::string_view kImageRefused = "the model's service refused it";

bool names_images(const Error& error) {
  const std::string message = ascii_lower(split(error.what(), '\n').front());
  return std::ranges::any_of(std::array{"image", " vision", "multimodal", "multi-modal", "图片"},
                             [&](const char* word) { return contains(message, word); });
}

bool may_be_about_images(const Error& error) {
  const ErrorKind kind = error.kind();
  if (kind != ErrorKind::provider && kind != ErrorKind::config && kind != ErrorKind::refusal)
    return false;
  // Local servers report it as their own failure, with status 500.
  return dynamic_cast<const TransientError*>(&error) == nullptr || names_images(error);
}

}  // namespace

Reply ImageFallback::complete(const Request& request, const EventSink& emit,
                              const std::stop_token& stop) {
  if (!images_.finds_any(request.messages)) return inner_->complete(request, emit, stop);
  const std::size_t known = withheld_.size();
  std::set<std::string> untried;
  Request sent = request;
  sent.messages = filter_images(request.messages, [&](const Image& image) -> std::string_view {
    if (refused_.contains(image.id)) return kImageRefused;
    if (!accepted_.contains(image.id)) (takes_images_ ? untried : withheld_).insert(image.id);
    return takes_images_ ? "" : kTakesNoImages;
  });
  if (withheld_.size() > known)
    emit(warning("This model takes no images, so it is only told that there is one."));
  bool refuses_all = false;
  try {
    Reply reply = inner_->complete(sent, emit, stop);
    accepted_.merge(untried);
    return reply;
  } catch (const Error& error) {
    if (untried.empty() || !may_be_about_images(error)) throw;
    // If it has taken others, only these are at fault. One vague error may have another cause.
    refuses_all = accepted_.empty() && (names_images(error) || !refused_.empty());
    emit(NoticeEvent{NoticeEvent::Kind::retry, abbreviate(split(error.what(), '\n').front(), 300) +
                                                   " (Trying again without the new images.)"});
  }
  sent.messages = filter_images(sent.messages, [&](const Image& image) -> std::string_view {
    if (accepted_.contains(image.id)) return "";
    return refuses_all ? kTakesNoImages : kImageRefused;
  });
  Reply reply = inner_->complete(sent, emit, stop);
  takes_images_ = !refuses_all;
  (refuses_all ? withheld_ : refused_).merge(untried);
  return reply;
}

}  // namespace tenon
