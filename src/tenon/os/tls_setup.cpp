#include "tenon/os/tls_setup.hpp"

#include <openssl/crypto.h>

namespace tenon {

void set_up_tls() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_LOAD_CRYPTO_STRINGS |
                          OPENSSL_INIT_ADD_ALL_CIPHERS | OPENSSL_INIT_ADD_ALL_DIGESTS,
                      nullptr);
}

}  // namespace tenon
