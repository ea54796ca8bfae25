#include "support.hpp"
#include "tenon/acp/call_content.hpp"
#include "tenon/acp/parameters.hpp"
#include "tenon/acp/protocol.hpp"
#include "tenon/acp/streamed_text.hpp"

namespace tenon::fuzz {
namespace {

void check_retry(std::string_view first, std::string_view second) {
  acp::StreamedText stream;
  std::string shown;
  const auto show = [&](const acp::StreamedText::Piece& piece) {
    shown = (piece.starts_again ? "" : shown) + piece.text;
  };
  for (const std::string_view text : {first, second}) {
    stream.retry();
    for (const std::string_view piece : byte_pieces(text)) show(stream.add(std::string(piece)));
  }
  show(stream.finish());
  require(shown == second, "the latest message is the latest try");
}

}  // namespace

/// A prompt's blocks, a preview, and a text that is retried.
void editor(std::string_view input) {
  try {
    const Prompt prompt = acp::read_prompt(json_or_null(take_section(input)), "/no/workspace");
    require(!prompt.text.empty(), "a prompt has text");
  } catch (const acp::RequestError&) {
  }
  Question question{"tool", std::string(take_section(input)), "", ""};
  question.kind = ActionKind::edit;
  require(!acp::question_items(question, "/a").empty(), "a question shows something");
  const std::string_view first = take_section(input);
  check_retry(first, input);
}

}  // namespace tenon::fuzz
