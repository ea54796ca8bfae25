// What a file's name says about its content.
#include <gtest/gtest.h>

#include "tenon/sandbox/guarded_names.hpp"

namespace tenon::test {
namespace {

void expect_likelihood(SecretLikelihood wanted, std::initializer_list<std::string> paths) {
  for (const std::string& path : paths) {
    EXPECT_EQ(secret_likelihood(path), wanted) << path;
    EXPECT_EQ(secret_likelihood("a/" + path), wanted) << path;
  }
}

TEST(SecretNames, EveryKindOfNameIsRecognised) {
  expect_likelihood(SecretLikelihood::certain,
                    {".env", "a.ENV", ".env.local", ".env_a~", "id_rsa", "ID_ED25519.bak", "a.p12",
                     "a.PFX", "a.ppk", "a.jks.old"});
  expect_likelihood(SecretLikelihood::mixed, {".npmrc", ".yarnrc", ".yarnrc.yml", "PIP.conf",
                                              ".condarc", ".envrc", ".aws/config"});
  expect_likelihood(SecretLikelihood::likely, {"a.pem", "a.KEY"});
  expect_likelihood(SecretLikelihood::possible,
                    {"keyboard.c", "Secrets", "a-credential", "account.json", "a_rsa", "a_ecdsa",
                     "a_ed25519", "id_a", "a.p8", "a.asc", ".ssh/a"});
  expect_likelihood(SecretLikelihood::none,
                    {"main.c", "Kconfig", "config", ".env.example", "~", "a", "钥匙"});
}

TEST(SecretNames, EveryCredentialFileIsCertain) {
  for (const std::string_view name : credential_file_names())
    expect_likelihood(SecretLikelihood::certain, {std::string(name), std::string(name) + ".bak"});
}

}  // namespace
}  // namespace tenon::test
