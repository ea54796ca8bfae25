// What the targets share. A target takes any bytes, and aborts if a property does not hold. An
// exception that it does not expect is a finding too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/provider.hpp"

namespace tenon::fuzz {

void sse(std::string_view input);
void chat_stream(std::string_view input);
void messages_stream(std::string_view input);
void responses_stream(std::string_view input);
void text_calls(std::string_view input);
void guided_write(std::string_view input);
void shell(std::string_view input);
void dotenv(std::string_view input);
void tool_header(std::string_view input);
void journal(std::string_view input);
void edit(std::string_view input);
void renderer(std::string_view input);
void proxy(std::string_view input);
void project_files(std::string_view input);
void web_page(std::string_view input);
void documents(std::string_view input);
void call_channel(std::string_view input);
void user_setup(std::string_view input);
void output_schema(std::string_view input);
void editor(std::string_view input);
void small_parsers(std::string_view input);

void require(bool holds, std::string_view property);

/// `text` in short pieces, which the text itself decides, so that a finding can be replayed.
std::vector<std::string_view> byte_pieces(std::string_view text);

/// The same, but no character is split.
std::vector<std::string_view> character_pieces(std::string_view text);

/// Takes what comes before the first line `====` off `input`, or all of it.
std::string_view take_section(std::string_view& input);

/// Adds the text of each TextEvent to `said`, which it borrows.
EventSink collect_text(std::string& said);

void require_valid_text(const Message& message);

/// Every wire format must be able to write the request.
void require_sendable(const Request& request);

}  // namespace tenon::fuzz
