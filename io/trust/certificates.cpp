#include "io/trust/certificates.hpp"

#include <array>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "io/trust/site_key.hpp"

namespace labelmesh::io {
namespace {

constexpr std::array<std::string_view, 3> role_names{"server", "client", "console"};
constexpr long day = 24L * 3600;

void require_openssl(bool done) {
  if (!done)
    throw std::runtime_error(fmt::format(
        "cannot make a certificate: {}; check that this host's openssl.cnf allows Ed25519", openssl_error()));
}

template <class Write>
std::string to_pem(Write&& write) {
  const std::shared_ptr<BIO> memory(BIO_new(BIO_s_mem()), BIO_free);
  require_openssl(write(memory.get()) == 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return {data, std::size_t(size)};
}

std::shared_ptr<BIO> reader_of(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), int(text.size())), BIO_free};
}

std::string subject_field(const X509& certificate, int field) {
  const X509_NAME* subject = X509_get_subject_name(&certificate);
  const X509_NAME_ENTRY* entry = X509_NAME_get_entry(subject, X509_NAME_get_index_by_NID(subject, field, -1));
  if (!entry) return {};
  const ASN1_STRING* text = X509_NAME_ENTRY_get_data(entry);
  return std::string(as_text({ASN1_STRING_get0_data(text), std::size_t(ASN1_STRING_length(text))}));
}

/// Without an `authority`, the certificate signs itself and may sign others.
Credential make_credential(const Credential* authority, std::string_view unit, const std::string& name) {
  const PrivateKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  const Certificate made(X509_new(), X509_free);
  const Certificate issuer = authority ? parse_certificate(authority->certificate) : made;
  const PrivateKey signer = authority ? parse_key(authority->key) : key;
  require_openssl(key && made && issuer && signer);

  X509_set_version(made.get(), X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), random_number());
  // A day back, for hosts whose clocks run late.
  X509_gmtime_adj(X509_getm_notBefore(made.get()), -day);
  X509_gmtime_adj(X509_getm_notAfter(made.get()), 3650 * day);
  X509_set_pubkey(made.get(), key.get());
  for (const auto& [field, text] : {std::pair{"OU", as_bytes(unit)}, {"CN", as_bytes(name)}})
    require_openssl(X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), field, MBSTRING_UTF8, text.data(),
                                               int(text.size()), -1, 0));
  X509_set_issuer_name(made.get(), X509_get_subject_name(issuer.get()));
  for (const auto& [id, value] :
       {std::pair{NID_basic_constraints, authority ? "critical,CA:FALSE" : "critical,CA:TRUE,pathlen:0"},
        {NID_key_usage, authority ? "critical,digitalSignature" : "critical,keyCertSign"}}) {
    const std::shared_ptr<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, id, value),
                                                    X509_EXTENSION_free);
    require_openssl(extension && X509_add_ext(made.get(), extension.get(), -1));
  }
  require_openssl(X509_sign(made.get(), signer.get(), nullptr) > 0);
  return {to_pem([&](BIO* out) { return PEM_write_bio_X509(out, made.get()); }), to_pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

std::string_view to_string(Role role) { return role_names.at(static_cast<std::size_t>(role)); }

Credential make_authority() {
  return make_credential(nullptr, "authority", fmt::format("labelmesh {:016x}", random_number()));
}

Credential issue(const Credential& authority, Role role, const std::string& name) {
  return make_credential(&authority, to_string(role), name);
}

Certificate parse_certificate(std::string_view pem) {
  return {PEM_read_bio_X509(reader_of(pem).get(), nullptr, nullptr, nullptr), X509_free};
}

PrivateKey parse_key(std::string_view pem) {
  const auto no_password = [](char*, int, int, void*) { return -1; };
  return {PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_password, nullptr), EVP_PKEY_free};
}

Identity identity_of(const X509& certificate) {
  const auto* role = std::ranges::find(role_names, subject_field(certificate, NID_organizationalUnitName));
  if (role == role_names.end())
    throw std::runtime_error(
        "the certificate is not that of a node or a console; use a kit that `labelmesh provision` made for one");
  std::uint64_t serial = 0;
  ASN1_INTEGER_get_uint64(&serial, X509_get0_serialNumber(&certificate));
  std::tm issued{};
  ASN1_TIME_to_tm(X509_get0_notBefore(&certificate), &issued);
  return {Role(role - role_names.begin()), subject_field(certificate, NID_commonName), fmt::format("{:016x}", serial),
          timegm(&issued)};
}

std::string openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason ? reason : "the connection was closed";
}

}  // namespace labelmesh::io
