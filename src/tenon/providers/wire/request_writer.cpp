#include "tenon/providers/wire/request_writer.hpp"

#include "tenon/providers/wire/request_parts.hpp"

namespace tenon {
namespace {

constexpr std::string_view kCacheMark = R"(,"cache_control":{"type":"ephemeral"})";
constexpr std::string_view kAfterLastBlocksFields = "}]}";
constexpr std::string_view kClosing = "]}";

}  // namespace

HttpRequest& RequestWriter::write(const Request& request) {
  remove_cache_marks();
  if (!has_same_head(request)) write_head(request);
  const Written written = written_.over(
      request.messages, [this](auto& before, auto& next) { return write_message(before, next); });
  std::string& body = *http_.json;
  body.resize(head_size_ + written.size);
  add_cache_marks(written);
  body += kClosing;
  http_.max_silence = endpoint_.quirks.max_silence;
  http_.unix_socket = endpoint_.unix_socket;
  return http_;
}

bool RequestWriter::has_same_head(const Request& request) const {
  return head_ && head_->system == request.system && head_->may_call == request.may_call &&
         head_->reply_schema == request.reply_schema && head_->sample == request.sample &&
         head_->max_output_tokens == request.max_output_tokens &&
         std::ranges::equal(head_tools_, request.tools);
}

void RequestWriter::write_head(const Request& request) {
  Envelope envelope = format_.envelope(endpoint_, request);
  complete_envelope(endpoint_, envelope);
  vary_sampling(request, envelope.body);
  // The list of messages goes last, and is left open.
  const Json first_items = array_member(envelope.body, format_.list_name);
  envelope.body.erase(format_.list_name);
  envelope.body[format_.list_name] = first_items;
  std::string head = to_text(envelope.body);
  head.resize(head.size() - kClosing.size());
  const bool moves_first_comma = head_ && head.back() != http_.json->at(head_size_ - 1);
  if (moves_first_comma) written_ = {};

  http_.url = std::move(envelope.url);
  http_.headers = std::move(envelope.headers);
  http_.json->replace(0, head_size_, head);
  head_size_ = head.size();
  head_tools_.assign(request.tools.begin(), request.tools.end());
  head_ = {
      request.system, {}, {}, request.may_call, request.reply_schema, request.max_output_tokens, {},
      request.sample};
}

RequestWriter::Written RequestWriter::write_message(Written before, const Message& message) {
  std::string& body = *http_.json;
  body.resize(head_size_ + before.size);
  for (const Json& item : format_.items(endpoint_, message, before.has_reasoned)) {
    body.append(body.ends_with('[') ? "" : ",").append(to_text(item));
  }
  Written after = before;
  after.size = body.size() - head_size_;
  if (message.role == Role::user && body.ends_with(kAfterLastBlocksFields))
    after.earlier_user_end = std::exchange(after.user_end, after.size);
  return after;
}

/// Marks the end of this request, so that the next one can read it from the cache. Also marks the
/// end of the previous request, because the service looks back only 20 blocks from a mark.
void RequestWriter::add_cache_marks(const Written& written) {
  for (const std::size_t end : {written.user_end, written.earlier_user_end}) {
    if (end == 0 || !uses_cache_marks(endpoint_)) return;
    marks_.push_back(head_size_ + end - kAfterLastBlocksFields.size());
    http_.json->insert(marks_.back(), kCacheMark);
  }
}

void RequestWriter::remove_cache_marks() {
  for (; !marks_.empty(); marks_.pop_back()) {
    http_.json->erase(marks_.back(), kCacheMark.size());
  }
}

}  // namespace tenon
