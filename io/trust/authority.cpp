#include "io/trust/authority.hpp"

#include <cstring>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <openssl/x509.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "io/folder_sync.hpp"
#include "io/trust/kit.hpp"

namespace labelmesh::io {
namespace {

constexpr int record_version = 1;
constexpr auto authority_remedy =
    "restore it from a backup, or remove all kits, provision again and hand the new ones out";

}  // namespace

Authority::Authority(const std::filesystem::path& kits) : folder_(kits / "authority") {
  std::error_code error;
  if (create_directories(kits, error)) {
    chmod(kits.c_str(), 0700);
    write_file(kits / ".gitignore", "*\n", Access::durable);
  }
  lock_ = Descriptor(open(kits.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_)
    throw InputError("cannot keep the kits in {}: {}; set privacy.kits to another folder", kits.string(),
                     error ? error.message() : std::strerror(errno));
  flock(lock_.get(), LOCK_EX);

  if (exists(folder_ / "issued.json")) {
    load();
    return;
  }
  // A new authority would issue kits that the existing ones refuse.
  for (const auto& entry : std::filesystem::directory_iterator(kits))
    if (entry.is_directory() && is_kit(entry))
      throw InputError("{} is missing, and a new kit needs it; {}", (folder_ / "issued.json").string(),
                       authority_remedy);
  credential_ = make_authority();
  write_credential(folder_, credential_);
  for (const auto& folder : {folder_, kits, kits / ".."}) sync_folder(folder);
}

void Authority::load() {
  credential_ = read_credential(folder_);
  const auto own = parse_certificate(credential_.certificate);
  const auto key = parse_key(credential_.key);
  if (!own || !key || X509_check_private_key(own.get(), key.get()) != 1)
    throw InputError("the certificate or the key in {} is damaged; {}", folder_.string(), authority_remedy);
  const auto file = folder_ / "issued.json";
  try {
    const auto stored = nlohmann::json::parse(read_file(file));
    if (stored.at("version") != record_version)
      throw InputError("{} is not of version {}; use the labelmesh that wrote it", file.string(), record_version);
    for (const auto& entry : stored.at("issued"))
      for (const Role role : {Role::server, Role::client, Role::console})
        if (entry.at("role").get<std::string>() == to_string(role))
          record_.push_back({{role, entry.at("name"), entry.at("serial")}, entry.at("revoked")});
  } catch (const nlohmann::json::exception&) {
    throw InputError("{} is damaged; {}", file.string(), authority_remedy);
  }
}

void Authority::save() const {
  auto issued = nlohmann::json::array();
  for (const auto& [holder, revoked] : record_)
    issued.push_back(
        {{"name", holder.name}, {"role", to_string(holder.role)}, {"serial", holder.serial}, {"revoked", revoked}});
  write_file(folder_ / "issued.json", nlohmann::json{{"version", record_version}, {"issued", issued}}.dump(1) + "\n",
             Access::durable);
  sync_folder(folder_);
}

std::optional<Role> Authority::role_of(std::string_view name) const {
  std::optional<Role> role;
  for (const Issued& each : record_)
    if (each.holder.name == name) role = each.holder.role;
  return role;
}

Credential Authority::issue(Role role, const std::string& name) {
  Credential issued = io::issue(credential_, role, name);
  record_.push_back({identity_of(*parse_certificate(issued.certificate))});
  return issued;
}

void Authority::revoke(std::string_view name) {
  for (Issued& each : record_) each.revoked |= each.holder.name == name;
}

std::vector<std::string> Authority::revoked() const {
  std::vector<std::string> serials;
  for (const Issued& each : record_)
    if (each.revoked) serials.push_back(each.holder.serial);
  return serials;
}

}  // namespace labelmesh::io
