#include <algorithm>

#include "config/node_part.hpp"
#include "io/data/text.hpp"
#include "io/folder_sync.hpp"
#include "io/trust/authority.hpp"
#include "io/trust/kit.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::io {
namespace {

struct Holder {
  Role role;
  std::string name;
  bool needed_here = true;  ///< other kits may have been moved to their hosts
  bool gets_site_key = false;
  std::optional<Credential> issued;
};

std::vector<Holder> holders_of(const config::Cluster& cluster) {
  std::vector<Holder> holders{{Role::server, std::string(config::server_name)},
                              {Role::console, std::string(console_name)}};
  for (const auto& client : cluster.clients)
    holders.push_back({Role::client, client.name, client.start == config::Start::automatic,
                       client.is_site() && client.site_key.empty()});
  return holders;
}

class Provisioner {
 public:
  explicit Provisioner(const config::Cluster& cluster)
      : cluster_(cluster), authority_(cluster.kits), holders_(holders_of(cluster)) {}

  std::vector<std::string> run(const KitOrders& orders) {
    for (const auto& each : authority_.record())
      if (each.holder.role == Role::console && !find(each.holder.name))
        holders_.push_back({Role::console, each.holder.name, false});
    for (const std::string& name : orders.consoles) add_console(name);
    for (const std::string& name : orders.revoke) {
      if (!authority_.role_of(name)) refuse_name(name);
      authority_.revoke(name);
    }
    for (const std::string& name : orders.renew) {
      if (!find(name)) refuse_name(name);
      authority_.revoke(name);
    }

    std::vector<std::string> names;
    for (Holder& holder : holders_)
      if (std::ranges::count(orders.renew, holder.name) > 0 || lacks_kit(holder)) {
        holder.issued = authority_.issue(holder.role, holder.name);
        names.push_back(holder.name);
      }
    const std::string key = site_key();
    const std::string text = read_file(cluster_.file);
    // The record comes first, so that every certificate that leaves this folder can be revoked.
    authority_.save();
    for (const Holder& holder : holders_)
      if (is_here(holder)) write_kit(holder, text, key);
    sync_folder(cluster_.kits);
    return names;
  }

 private:
  Holder* find(const std::string& name) {
    const auto found = std::ranges::find(holders_, name, &Holder::name);
    return found == holders_.end() ? nullptr : &*found;
  }

  [[noreturn]] void refuse_name(const std::string& name) const {
    throw InputError(R"({} has no kit named "{}"; use the name of a node or a console)", cluster_.file.string(), name);
  }

  void add_console(const std::string& name) {
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 0x80; };
    const Holder* known = find(name);
    if (name.empty() || name.size() > 60 || name.front() == '-' || !std::ranges::all_of(name, plain) ||
        !is_utf8(name) || name == "authority" || (known && known->role != Role::console))
      throw InputError(R"("{}" cannot name a console; use up to 60 letters, digits and dashes, and no node's name)",
                       name);
    if (!known) holders_.push_back({Role::console, name, false});
  }

  bool lacks_kit(const Holder& holder) const {
    const auto earlier = authority_.role_of(holder.name);
    if (earlier && earlier != holder.role)
      throw InputError(R"("{0}" has had a {1}'s kit; choose another name, or replace the kit with --renew {0})",
                       holder.name, to_string(*earlier));
    return !is_kit(cluster_.kits / holder.name) && (!earlier || holder.needed_here);
  }

  bool is_here(const Holder& holder) const { return holder.issued || is_kit(cluster_.kits / holder.name); }

  /// The key that the sites' kits hold, or a new one if no site has any.
  std::string site_key() const {
    for (const Holder& holder : holders_)
      if (const auto file = cluster_.kits / holder.name / "site.key"; holder.role == Role::client && exists(file))
        return SiteKey::load(file).text();
    const auto site = [this](bool here) {
      return std::ranges::find_if(
          holders_, [&](const Holder& holder) { return holder.gets_site_key && is_here(holder) == here; });
    };
    if (site(true) != holders_.end() && site(false) != holders_.end())
      throw InputError(
          R"("{0}" needs the site key, which no kit here holds any more; have another site hand its site.key to )"
          R"("{0}", and name that file with site_key in its [[client]] table)",
          site(true)->name);
    return SiteKey::generate().text();
  }

  void write_kit(const Holder& holder, const std::string& cluster_text, const std::string& site_key) const {
    const auto folder = cluster_.kits / holder.name;
    if (holder.issued) {
      remove(folder / "kit.json");
      write_credential(folder, *holder.issued);
      write_file(folder / "authority.pem", authority_.certificate(), Access::durable);
    }
    if (!holder.gets_site_key) remove(folder / "site.key");
    if (holder.gets_site_key && !exists(folder / "site.key"))
      write_file(folder / "site.key", site_key, Access::private_record);
    write_file(folder / "cluster.toml", config::node_part(cluster_text, holder.name), Access::durable);
    seal_kit(folder, authority_.revoked());
  }

  const config::Cluster& cluster_;
  Authority authority_;
  std::vector<Holder> holders_;
};

}  // namespace

std::vector<std::string> provision(const config::Cluster& cluster, const KitOrders& orders) {
  if (is_kit(cluster.kits))
    throw InputError("{} is one node's part of a cluster file; provision the whole file, on its operator's host",
                     cluster.file.string());
  return Provisioner(cluster).run(orders);
}

void provision_if_needed(const config::Cluster& cluster) {
  const auto ready = [&](const Holder& holder) {
    const auto folder = cluster.kits / holder.name;
    if (is_kit(folder)) return exists(folder / "site.key") == holder.gets_site_key;
    return !holder.needed_here && (!exists(cluster.kits / "authority") || Authority(cluster.kits).role_of(holder.name));
  };
  if (!is_kit(cluster.kits) && !std::ranges::all_of(holders_of(cluster), ready)) provision(cluster);
}

}  // namespace labelmesh::io
