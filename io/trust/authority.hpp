#pragma once

#include <optional>

#include "io/files.hpp"
#include "io/trust/certificates.hpp"

namespace labelmesh::io {

/// A cluster's certificate authority, and its record of all that it has issued. While one of these lives, every other
/// for the same folder waits.
class Authority {
 public:
  struct Issued {
    Identity holder;
    bool revoked = false;
  };

  /// Opens the authority among the kits in this folder, or makes one if there are none. Throws an InputError.
  explicit Authority(const std::filesystem::path& kits);

  const std::string& certificate() const { return credential_.certificate; }
  const std::vector<Issued>& record() const { return record_; }

  /// The role of the newest certificate in this name.
  std::optional<Role> role_of(std::string_view name) const;

  Credential issue(Role role, const std::string& name);

  /// Revokes every certificate in this name.
  void revoke(std::string_view name);
  std::vector<std::string> revoked() const;

  void save() const;

 private:
  void load();

  std::filesystem::path folder_;
  Descriptor lock_;
  Credential credential_;
  std::vector<Issued> record_;
};

}  // namespace labelmesh::io
