#include "io/trust/kit.hpp"

#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "io/files.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::io {
namespace {

constexpr int kit_version = 1;

Credential read_credential(const std::filesystem::path& folder) {
  return {read_file(folder / "certificate.pem"), read_file(folder / "key.pem")};
}

void write_credential(const std::filesystem::path& folder, const Credential& credential) {
  write_file(folder / "key.pem", credential.key, Access::owner_only);
  write_file(folder / "certificate.pem", credential.certificate);
}

}  // namespace

Kit load_kit(const config::Cluster& cluster, std::string_view name) {
  const auto folder = cluster.kits / name;
  if (!exists(folder / "kit.json"))
    throw InputError("there is no kit for \"{}\" in {}; run `labelmesh provision` on the cluster file", name, cluster.kits.string());
  const auto manifest = nlohmann::json::parse(read_file(folder / "kit.json"), nullptr, false);
  if (!manifest.is_object() || manifest.value("version", nlohmann::json()) != kit_version)
    throw InputError("{} is not of version {}; provision this node again", (folder / "kit.json").string(), kit_version);
  return {folder, read_file(folder / "authority.pem"), read_credential(folder),
          exists(folder / "site.key") ? read_file(folder / "site.key") : "",
          manifest.value("revoked", std::vector<std::string>())};
}

std::vector<std::string> provision(const config::Cluster& cluster) {
  std::vector<std::pair<Role, std::string>> lacking{{Role::server, std::string(config::server_name)},
                                                    {Role::console, std::string(console_name)}};
  for (const auto& client : cluster.clients) lacking.emplace_back(Role::client, client.name);
  std::erase_if(lacking, [&](const auto& holder) { return exists(cluster.kits / holder.second / "kit.json"); });
  if (lacking.empty()) return {};

  write_file(cluster.kits / ".gitignore", "*\n");
  chmod(cluster.kits.c_str(), 0700);
  if (!exists(cluster.kits / "authority/certificate.pem")) write_credential(cluster.kits / "authority", make_authority());
  const Credential authority = read_credential(cluster.kits / "authority");
  std::string site_key = SiteKey::generate().text();
  for (const auto& site : cluster.site_names())
    if (exists(cluster.kits / site / "site.key")) site_key = read_file(cluster.kits / site / "site.key");

  std::vector<std::string> names;
  for (const auto& [role, name] : lacking) {
    const auto folder = cluster.kits / name;
    write_credential(folder, issue(authority, role, name));
    write_file(folder / "authority.pem", authority.certificate);
    if (role == Role::client && cluster.client(name).is_site() && cluster.client(name).site_key.empty())
      write_file(folder / "site.key", site_key, Access::owner_only);
    write_file(folder / "kit.json", nlohmann::json{{"version", kit_version}}.dump() + "\n");
    names.push_back(name);
  }
  return names;
}

}  // namespace labelmesh::io
