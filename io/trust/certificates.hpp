#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

namespace labelmesh::io {

enum class Role { server, client, console };

/// Who a certificate says its holder is.
struct Identity {
  Role role = Role::client;
  std::string name;
  std::string serial;       ///< of the certificate, in hex
  std::int64_t issued = 0;  ///< the start of its validity, in seconds since 1970
};

std::string_view to_string(Role role);

/// A certificate and its private key, both as PEM.
struct Credential {
  std::string certificate;
  std::string key;
};

/// A new private certificate authority.
Credential make_authority();

Credential issue(const Credential& authority, Role role, const std::string& name);

using Certificate = std::shared_ptr<X509>;
using PrivateKey = std::shared_ptr<EVP_PKEY>;

/// Null if the text does not hold one.
Certificate parse_certificate(std::string_view pem);
PrivateKey parse_key(std::string_view pem);

/// Throws std::runtime_error if the certificate names no role.
Identity identity_of(const X509& certificate);

/// OpenSSL's oldest pending error, as text. Clears the others.
std::string openssl_error();

}  // namespace labelmesh::io
