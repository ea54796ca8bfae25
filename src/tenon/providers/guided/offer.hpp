// Which replies a guided model may choose from at its next step. Pure.
#pragma once

#include <vector>

#include "tenon/core/provider.hpp"

namespace tenon {

struct Offer {
  std::vector<const ToolSpec*> tools;  ///< They point into the request's.
  bool has_answer = true;
  bool wants_rewrite = false;  ///< A change is a whole block, as rewrite.hpp describes.
};

/// Three rules, which docs/benchmarks.md measures:
///  - A small model gives up when a search finds nothing. So until it has tried a change, it can't
///    answer after a call that failed or found nothing. After three, it may give up.
///  - It often says that it has made a change which it has not. A later attempt starts from files
///    that fail the check, so there too it can't answer until it has tried a change, or gives up.
///  - It changes code better by writing a function again than by replacing a part of a line, so it
///    must do that with short code that it has just read. After a change has failed, it may choose.
///
/// `Request::required_tools` overrides them.
Offer guided_offer(const Request& request);

/// The latest result of a call with these arguments that only reads, if the task has changed
/// nothing since. Otherwise null. It may be of one function. It points into the request.
const ToolResult* fresh_result(const Request& request, const Json& arguments);

}  // namespace tenon
