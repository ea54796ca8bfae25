#include "tenon/tools/media/image_results.hpp"

#include <fmt/format.h>

#include <sstream>

#include "tenon/core/images.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/before_main.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/sandbox/converter.hpp"
#include "tenon/tools/media/image_scaling.hpp"
#include "tenon/tools/support/notices.hpp"

namespace tenon {
namespace {

constexpr Converter kImageScaler{"image", scale_image};

void scale_image_if_asked(int argc, char** argv) { kImageScaler.serve_if_asked(argc, argv); }
TENON_BEFORE_MAIN(scale_image_if_asked);

void scale_image_parts(ToolResult& result, const std::string& helper, const std::stop_token& stop) {
  for (ResultPart& part : result.parts) {
    if (part.kind != ResultPart::Kind::image) continue;
    std::string notice = result.content.empty() && &part == result.parts.data() ? "" : "\n";
    try {
      notice += add_scaled_image(part.data, result.images, helper, stop);
    } catch (const ToolError& error) {
      notice += fmt::format("[image {}, which is not shown. {}]", abbreviate(part.media_type, 80),
                            error.what());
    }
    part = {ResultPart::Kind::notice, std::move(notice)};
  }
}

}  // namespace

bool is_image(std::string_view start) {
  const auto has_at = [&](std::size_t at, std::string_view mark) {
    return start.size() > at && start.substr(at).starts_with(mark);
  };
  const bool is_gif = (has_at(0, "GIF87a") || has_at(0, "GIF89a")) && contains(start, {"\0", 1});
  return has_at(0, "\x89PNG\r\n") || has_at(0, "\xFF\xD8\xFF") || is_gif ||
         (has_at(0, "RIFF") && has_at(8, "WEBP")) ||
         (has_at(0, "BM") && has_at(6, {"\0\0\0\0", 4}));
}

std::string add_scaled_image(std::string_view source, std::vector<Image>& images,
                             const std::string& helper, const std::stop_token& stop) {
  if (source.size() > kMaxImageFileBytes)
    throw tool_error("The image is larger than {}.", human_size(kMaxImageFileBytes));
  if (images.size() == kMaxRequestImages)
    throw tool_error("A result can have at most {} images.", kMaxRequestImages);
  const std::string output = kImageScaler.run(source, helper, stop);
  const auto bytes = std::make_shared<std::string>(output.substr(output.find('\n') + 1));
  Image image{sha256(*bytes), bytes->starts_with("\x89PNG") ? "image/png" : "image/jpeg", 0, 0,
              bytes};
  int width = 0;
  int height = 0;
  std::istringstream(output.substr(0, output.find('\n'))) >> image.width >> image.height >> width >>
      height;
  images.push_back(image);
  const bool is_scaled = width != image.width || height != image.height;
  return fmt::format("[An image of {}x{} pixels{}.]", width, height,
                     is_scaled ? fmt::format(", scaled to {}x{}", image.width, image.height) : "");
}

void attach_image(const Context& context, std::string_view bytes, const std::string& helper) {
  add_notice(context, add_scaled_image(bytes, context.draft->images, helper, context.stop));
}

Interceptor image_interceptor(const std::string& helper) {
  return [helper](const Call& call) -> AfterCall {
    return [&call, helper](ToolResult& result) {
      scale_image_parts(result, helper, call.context.stop);
    };
  };
}

}  // namespace tenon
