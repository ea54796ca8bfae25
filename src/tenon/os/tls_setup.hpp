#pragma once

namespace tenon {

/// Does now what the first HttpClient would do, so that a program can do it on another thread while
/// it reads its settings. It also skips OpenSSL's cleanup at exit. Both apply to the whole process,
/// so the library never calls this itself. Thread-safe.
void set_up_tls();

}  // namespace tenon
