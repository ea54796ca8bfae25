#include "tenon/providers/image_fallback.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/images.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {
namespace {

constexpr std::string_view kTakesNoImages = "this model takes no images";
constexpr std::string_view kImageRefused = "the model's service refused it";

/// Some of these ignore an image without an error, and the model then invents its content.
constexpr std::array kTextOnlyModels = {
    "deepseek-v4-pro*", "glm-5",      "glm-5.[12]",   "kimi-k2-*",  "mimo-v2.5-pro*",
    "minimax-m2*",      "qwen-plus*", "qwen3-coder*", "qwen3-max*", "qwen3.7-max*"};

bool may_be_about_images(const Error& error) {
  const ErrorKind kind = error.kind();
  if (kind != ErrorKind::provider && kind != ErrorKind::config && kind != ErrorKind::refusal)
    return false;
  if (dynamic_cast<const TransientError*>(&error) == nullptr) return true;
  // Local servers report it as their own failure, with status 500.
  const std::string message = ascii_lower(error.what());
  return std::ranges::any_of(std::array{"image", " vision", "multimodal", "multi-modal", "图片"},
                             [&](const char* word) { return contains(message, word); });
}

}  // namespace

bool is_text_only_model(std::string_view model) {
  const std::string name = ascii_lower(model.substr(model.rfind('/') + 1));
  return std::ranges::any_of(kTextOnlyModels,
                             [&](const char* glob) { return matches_glob(glob, name); });
}

Reply ImageFallback::complete(const Request& request, const EventSink& emit,
                              const std::stop_token& stop) {
  if (images_in(request.messages).empty()) return inner_->complete(request, emit, stop);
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
  try {
    Reply reply = inner_->complete(sent, emit, stop);
    accepted_.merge(untried);
    return reply;
  } catch (const Error& error) {
    if (untried.empty() || !may_be_about_images(error)) throw;
    emit(NoticeEvent{NoticeEvent::Kind::retry, abbreviate(split(error.what(), '\n').front(), 300) +
                                                   " (Trying again without the new images.)"});
  }
  Reply reply = complete_without_new_images(std::move(sent), emit, stop);
  takes_images_ = !accepted_.empty();  // If it has taken others, only these were at fault.
  (takes_images_ ? refused_ : withheld_).merge(untried);
  return reply;
}

Reply ImageFallback::complete_without_new_images(Request request, const EventSink& emit,
                                                 const std::stop_token& stop) {
  request.messages = filter_images(request.messages, [&](const Image& image) -> std::string_view {
    if (accepted_.contains(image.id)) return "";
    return accepted_.empty() ? kTakesNoImages : kImageRefused;
  });
  return inner_->complete(request, emit, stop);
}

}  // namespace tenon
