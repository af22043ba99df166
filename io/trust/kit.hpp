#pragma once

#include "config/cluster.hpp"
#include "io/trust/certificates.hpp"

namespace labelmesh::io {

inline constexpr std::string_view console_name = "console";

/// What one node or console needs to join its cluster.
struct Kit {
  std::string folder;     ///< where it was read from, for messages
  std::string authority;  ///< the certificate that all others must be signed by
  Credential credential;
  std::string site_key;              ///< sites only
  std::vector<std::string> revoked;  ///< serial numbers of certificates that were shut out
};

/// Whether the folder holds a whole kit.
bool is_kit(const std::filesystem::path& folder);

/// Reads the kit of a node or console; for a cluster file that lies in a kit, that kit. Throws an InputError that
/// names the file at fault.
Kit load_kit(const config::Cluster& cluster, std::string_view name);

struct OpenKit {
  Identity holder;
  Certificate authority;
  Certificate certificate;
  PrivateKey key;
};

/// Throws an InputError unless the kit's files fit together and its certificate is valid now.
OpenKit verify_kit(const Kit& kit);

/// The serial numbers in a kit.json. Throws an InputError.
std::vector<std::string> read_revoked(const std::filesystem::path& file);

/// Writes the list of revoked certificates, which is the last file of a kit.
void seal_kit(const std::filesystem::path& folder, const std::vector<std::string>& revoked);

/// A folder's certificate.pem and key.pem.
Credential read_credential(const std::filesystem::path& folder);
void write_credential(const std::filesystem::path& folder, const Credential& credential);

/// What an operator asks for beyond the kits of the cluster file. Each is a list of names.
struct KitOrders {
  std::vector<std::string> consoles;  ///< further consoles
  std::vector<std::string> revoke;
  std::vector<std::string> renew;  ///< revoked, and given a new kit
};

/// Writes the kits that the cluster lacks, and brings the others up to date without changing their keys. Returns the
/// names of the new ones. Any number of processes may call it at once.
std::vector<std::string> provision(const config::Cluster& cluster, const KitOrders& orders = {});

/// As provision, but it touches nothing if no kit is lacking.
void provision_if_needed(const config::Cluster& cluster);

}  // namespace labelmesh::io
