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

/// Reads the kit of a node or console. Throws an InputError that names the file at fault.
Kit load_kit(const config::Cluster& cluster, std::string_view name);

/// Writes the kits that the cluster still lacks, and the authority if there is none. Returns their names.
std::vector<std::string> provision(const config::Cluster& cluster);

}  // namespace labelmesh::io
