#pragma once

namespace tenon {

using BeforeMain = void (*)(int argc, char** argv);

}  // namespace tenon

/// Calls the function before `main` and the program's own static objects.
/// glibc gives the arguments. Use it in an anonymous namespace.
///
/// `gnu::constructor` can't do this: with link-time optimisation, GCC calls all such functions from
/// one of its own, which does not pass the arguments on.
#define TENON_BEFORE_MAIN(function)                                                               \
  [[gnu::used, gnu::section(".init_array.00101")]] constinit tenon::BeforeMain function##_entry = \
      (function)
