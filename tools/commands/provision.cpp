#include <fmt/format.h>

#include "io/files.hpp"
#include "io/trust/site_key.hpp"
#include "tools/commands/commands.hpp"
#include "tools/launcher/remote.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

std::string make_site_key(const std::filesystem::path& file) {
  if (exists(file)) throw InputError("{} exists; name a new file", file.string());
  io::write_file(file, io::SiteKey::generate().text(), io::Access::owner_only);
  return fmt::format(
      "Wrote {}. Hand it to the other sites, never to the server or a worker, and name it with site_key in\n"
      "each site's [[client]] table.\n",
      file.string());
}

std::string make_kits(const config::Cluster& cluster, const io::KitOrders& orders) {
  const auto names = io::provision(cluster, orders);
  for (const auto& entry : std::filesystem::directory_iterator(cluster.kits))
    if (entry.is_directory() && io::is_kit(entry))
      io::verify_kit(io::load_kit(cluster, entry.path().filename().string()));

  std::string text = names.empty()
                         ? fmt::format("The kits in {} are up to date.\n", cluster.kits.string())
                         : fmt::format("New kits in {}: {}.\n", cluster.kits.string(), fmt::join(names, ", "));
  for (const auto* revoked : {&orders.revoke, &orders.renew})
    for (const std::string& name : *revoked)
      text +=
          fmt::format("The earlier kit of {} is revoked once the server starts again with its updated kit.\n", name);
  if (std::ranges::count(cluster.clients, config::Start::manual, &config::Client::start) == 0) return text;
  text +=
      "To start a node by hand, copy its folder NAME to its host, put its data there, and run:\n"
      "  labelmesh node NAME/cluster.toml NAME\n";
  if (!is_public(cluster.server.address))
    text +=
        "On another host it cannot find the server yet: set server.address, such as \"hub.example:4710\", and\n"
        "provision again.\n";
  return text;
}

}  // namespace

Action provision_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    std::filesystem::path site_key;
    io::KitOrders orders;
  };
  auto options = std::make_shared<Options>();
  auto* file = command.add_option("CLUSTER", options->file, "The cluster file")->type_name("");
  const auto add_names = [&](const char* flag, std::vector<std::string>& names, const char* purpose) {
    command.add_option(flag, names, purpose)->type_name("NAME")->allow_extra_args(false)->needs(file);
  };
  add_names("--console", options->orders.consoles, "Add a kit for a further console");
  add_names("--revoke", options->orders.revoke, "Shut this node or console out");
  add_names("--renew", options->orders.renew, "Revoke this kit, and write a new one");
  command.add_option("--site-key", options->site_key, "Only write a new site key, as one of the sites")
      ->type_name("FILE")
      ->excludes(file);

  return [options] {
    if (options->file.empty() && options->site_key.empty())
      throw InputError("name a cluster file, or use --site-key FILE");
    fmt::print("{}",
               printable(options->file.empty() ? make_site_key(options->site_key)
                                               : make_kits(config::load_cluster(options->file), options->orders)));
    return 0;
  };
}

}  // namespace labelmesh::tools
