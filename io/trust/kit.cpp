#include "io/trust/kit.hpp"

#include <nlohmann/json.hpp>
#include <openssl/x509.h>

#include "io/files.hpp"
#include "io/folder_sync.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::io {
namespace {

constexpr int kit_version = 1;
constexpr auto kit_remedy = "copy the kit again, or make a new one with `labelmesh provision CLUSTER --renew NAME`";

}  // namespace

std::vector<std::string> read_revoked(const std::filesystem::path& file) {
  try {
    const auto manifest = nlohmann::json::parse(read_file(file));
    if (manifest.at("version") != kit_version)
      throw InputError("{} is not of version {}; use the labelmesh that wrote it", file.string(), kit_version);
    return manifest.value("revoked", std::vector<std::string>());
  } catch (const nlohmann::json::exception&) {
    throw InputError("{} is damaged; {}", file.string(), kit_remedy);
  }
}

Credential read_credential(const std::filesystem::path& folder) {
  return {read_file(folder / "certificate.pem"), read_secret(folder / "key.pem")};
}

void write_credential(const std::filesystem::path& folder, const Credential& credential) {
  write_file(folder / "key.pem", credential.key, Access::private_record);
  write_file(folder / "certificate.pem", credential.certificate, Access::durable);
}

bool is_kit(const std::filesystem::path& folder) { return exists(folder / "kit.json"); }

void seal_kit(const std::filesystem::path& folder, const std::vector<std::string>& revoked) {
  // After a power cut, a folder that counts as a kit must have all its files.
  if (!is_kit(folder)) sync_folder(folder);
  write_file(folder / "kit.json", nlohmann::json{{"version", kit_version}, {"revoked", revoked}}.dump() + "\n",
             Access::durable);
  sync_folder(folder);
}

Kit load_kit(const config::Cluster& cluster, std::string_view name) {
  const auto folder = is_kit(cluster.kits) ? cluster.kits : cluster.kits / name;
  if (!is_kit(folder))
    throw InputError(
        R"(there is no kit for "{}" in {}; run `labelmesh provision {}`, or ask the cluster's operator for one)", name,
        cluster.kits.string(), cluster.file.string());
  auto revoked = read_revoked(folder / "kit.json");
  return {folder, read_file(folder / "authority.pem"), read_credential(folder),
          exists(folder / "site.key") ? read_secret(folder / "site.key") : "", std::move(revoked)};
}

OpenKit verify_kit(const Kit& kit) {
  const auto require = [&](bool fine, std::string_view file, std::string_view problem) {
    if (!fine) throw InputError("{} {}; {}", (std::filesystem::path(kit.folder) / file).string(), problem, kit_remedy);
  };
  const auto authority = parse_certificate(kit.authority);
  const auto certificate = parse_certificate(kit.credential.certificate);
  const auto key = parse_key(kit.credential.key);
  require(authority != nullptr, "authority.pem", "is not a certificate");
  require(certificate != nullptr, "certificate.pem", "is not a certificate");
  require(key && X509_check_private_key(certificate.get(), key.get()) == 1, "key.pem",
          "is not the private key of the certificate beside it");
  require(X509_verify(certificate.get(), X509_get0_pubkey(authority.get())) == 1, "certificate.pem",
          "is from another cluster than the authority.pem beside it");
  // No certificate outlasts its authority, however recently it was renewed.
  if (X509_cmp_current_time(X509_get0_notAfter(authority.get())) <= 0)
    throw InputError(
        "{} has expired by this host's clock; if that is right, remove all kits, provision again and hand the new "
        "ones out",
        (std::filesystem::path(kit.folder) / "authority.pem").string());
  require(X509_cmp_current_time(X509_get0_notBefore(certificate.get())) < 0 &&
              X509_cmp_current_time(X509_get0_notAfter(certificate.get())) > 0,
          "certificate.pem", "is not valid at this host's time, so check its clock first");
  if (!kit.site_key.empty()) SiteKey::from_text(kit.site_key, std::filesystem::path(kit.folder) / "site.key");
  return {identity_of(*certificate), authority, certificate, key};
}

}  // namespace labelmesh::io
