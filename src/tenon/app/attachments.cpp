#include "tenon/app/attachments.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"
#include "tenon/tools/media/image_results.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {
namespace {

/// A name that leads into no area is only a label.
void require_visible(const std::string& name, const Areas& areas, const ToolRuntime& tools) {
  if (secret_likelihood(name) == SecretLikelihood::certain)  // Even if it is not saved yet.
    throw Refusal("A file of that name may hold secrets, so it is hidden.");
  std::string inside;
  try {
    inside = areas.locate(name).name();
  } catch (const std::runtime_error&) {
    return;
  }
  areas.for_reading(name);
  if (!tools.may_all_show(inside)) throw Refusal("A --deny rule forbids reading this.");
}

std::string shown_text(std::string_view bytes, const Redactor& redactor, std::size_t max_bytes) {
  if (!is_valid_utf8(bytes) || contains(bytes, {"\0", 1}))
    throw ToolError("It is neither UTF-8 text nor an image. Attach it as a file instead.");
  const std::string text = redactor.mask(with_lf(without_bom(bytes)));
  return keep_ends(text, max_bytes,
                   fmt::format("\n[Cut here: the whole text has {} bytes.]\n", text.size()));
}

}  // namespace

Text attachment_text(const std::string& name, bool is_attached, const std::string& content) {
  return {fmt::format("<{0} path={1}>\n{2}\n</{0}>", is_attached ? "attached" : "not_attached",
                      to_text(name), content)};
}

Text attach_content(const Attachment& attachment, const WorkspaceRuntime& workspace,
                    const ToolRuntime& tools, std::size_t max_bytes, const std::stop_token& stop) {
  const std::string& bytes = attachment.content.value();
  const std::string name = workspace.redactor->mask(abbreviate(attachment.name, 4096));
  try {
    workspace.areas.for_reading(".");  // This learns the values to mask in the workspace's .env.
    require_visible(attachment.name, workspace.areas, tools);
    if (!is_image(bytes))
      return attachment_text(name, true, shown_text(bytes, *workspace.redactor, max_bytes));
    std::vector<Image> images;
    Text text = attachment_text(name, true,
                                add_scaled_image(bytes, images, workspace.sandbox.helper(), stop));
    text.images = std::move(images);
    return text;
  } catch (const ToolError& error) {
    workspace.frontend.emit(warning(fmt::format("{} is not attached. {}", name, error.what())));
    return attachment_text(name, false, error.what());
  }
}

}  // namespace tenon
