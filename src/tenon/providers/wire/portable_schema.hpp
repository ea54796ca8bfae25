#pragma once

#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// Converts a tool's schema to a form that the service accepts. It may be less strict. One schema
/// that a service refuses makes every request fail. Pure.
Json portable_schema(const Quirks& quirks, const Json& declared);

}  // namespace tenon
