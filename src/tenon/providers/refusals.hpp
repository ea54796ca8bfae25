// A service or a gateway may refuse a part of a request that tenon can do without. No list of
// services could keep up with that, so the refusal itself says what to change. Pure.
#pragma once

#include "tenon/core/provider.hpp"
#include "tenon/providers/service_error.hpp"

namespace tenon {

/// Changes the endpoint so that the request may pass, and returns a notice that says how. Returns
/// nothing if the refusal names nothing that can change. Fields of the user's `extra_body` stay.
std::optional<NoticeEvent> adapt_to_refusal(Endpoint& endpoint, const Request& request,
                                            const RequestRefused& refusal);

}  // namespace tenon
