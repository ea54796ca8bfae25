#include "tenon/core/journal.hpp"

namespace tenon {
namespace {

void require_recorded(const Journal& journal) {
  if (const std::optional<Error> failure = journal.failure())
    throw ToolError(std::string("This call was not run. ") + failure->what());
}

}  // namespace

std::vector<Interceptor> journal_interceptors(Journal& journal, Interceptor meanwhile) {
  const auto record = [&journal](const Call& call) -> AfterCall {
    if (!journal.failure()) journal.add_intent(call);
    require_recorded(journal);
    return {};
  };
  const auto wait = [&journal](const Call&) -> AfterCall {
    journal.await_sync();
    require_recorded(journal);
    return {};
  };
  return {record, std::move(meanwhile), wait};
}

}  // namespace tenon
