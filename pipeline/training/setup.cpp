#include "pipeline/training/setup.hpp"

#include <fmt/format.h>

#include "io/archive.hpp"

namespace labelmesh::pipeline {
namespace {

int listed_peer(const config::Cluster& cluster, const std::string& name, std::string_view key) {
  const int peer = peer_number(cluster, name);
  if (peer < 0)
    throw InputError(R"({}: train.{} names "{}", which is not a client with data; the sites are {})",
                     cluster.file.string(), key, name, fmt::join(cluster.site_names(), ", "));
  return peer;
}

/// The rounds that averaging takes on a ring grow with the square of its peers.
constexpr std::size_t most_sites_on_a_ring = 10;

config::TopologyKind chosen_topology(const config::Cluster& cluster) {
  if (cluster.train.topology != config::TopologyKind::automatic) return cluster.train.topology;
  return cluster.site_names().size() <= most_sites_on_a_ring ? config::TopologyKind::ring
                                                             : config::TopologyKind::expander;
}

}  // namespace

int peer_number(const config::Cluster& cluster, std::string_view name) {
  const auto names = cluster.site_names();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

math::Topology training_topology(const config::Cluster& cluster) {
  const auto names = cluster.site_names();
  const int peers = static_cast<int>(names.size());
  const config::TopologyKind kind = chosen_topology(cluster);
  if (kind == config::TopologyKind::ring) return math::Topology::ring(peers);
  if (kind == config::TopologyKind::complete) return math::Topology::complete(peers);
  if (kind == config::TopologyKind::random) return math::Topology::random(peers, cluster.job.seed);
  if (kind == config::TopologyKind::expander) return math::Topology::expander(peers, cluster.job.seed);

  std::vector<math::Topology::Edge> edges;
  for (const auto& [a, b] : cluster.train.edges)
    edges.emplace_back(listed_peer(cluster, a, "topology"), listed_peer(cluster, b, "topology"));
  math::Topology topology(peers, edges);
  std::vector<std::string> parts;
  for (const auto& part : topology.parts()) {
    std::vector<std::string> members(part.size());
    std::ranges::transform(part, members.begin(), [&](int peer) { return names[peer]; });
    parts.push_back(fmt::format("[{}]", fmt::join(members, ", ")));
  }
  if (parts.size() > 1)
    throw InputError("{}: train.topology is disconnected, with the {} parts {}; add edges that join them",
                     cluster.file.string(), parts.size(), fmt::join(parts, " and "));
  return topology;
}

std::string topology_name(const config::Cluster& cluster) {
  if (cluster.train.topology != config::TopologyKind::automatic) return cluster.setting("train.topology");
  return chosen_topology(cluster) == config::TopologyKind::ring ? "ring" : "expander";
}

std::optional<config::Address> stated_address(const config::Cluster& cluster, std::string_view name) {
  for (const auto& [site, text] : cluster.train.addresses) {
    if (site != name) continue;
    auto address = config::parse_address(text);
    if (!address || address->port == 0)
      throw InputError(R"({}: train.addresses must give "{}" a host and a port, such as "north.example:4711")",
                       cluster.file.string(), site);
    return address;
  }
  return std::nullopt;
}

void check_training(const config::Cluster& cluster) {
  const std::string file = cluster.file.string();
  if (cluster.site_names().empty())
    throw InputError("{} has no client with data, so there is nothing to train on; give one a data file", file);
  for (const auto& client : cluster.clients)
    if (!client.distances.empty())
      throw InputError(R"({}: "{}" has only distances, and a model for new rows needs features; use labelmesh run)",
                       file, client.name);
  if (cluster.train.model == config::ModelKind::s3vm && cluster.job.task == config::Task::regression)
    throw InputError(R"({}: train.model = "s3vm" only classifies; for regression use "mlp" or "laprls")", file);
  if (cluster.train.model == config::ModelKind::laprls && cluster.privacy.sites_see != config::SitesSee::geometry)
    throw InputError(R"({}: train.model = "laprls" shows each site where all sites' rows lie; allow that with )"
                     R"(sites_see = "geometry" under [privacy], or choose another model)",
                     file);
  for (const auto& entry : cluster.train.addresses) {
    listed_peer(cluster, entry.first, "addresses");
    stated_address(cluster, entry.first);
  }
  training_topology(cluster);
}

std::vector<config::Setting> training_settings(const config::Cluster& cluster) {
  std::vector<config::Setting> shared = cluster.settings;
  std::erase_if(shared, [&](const config::Setting& setting) {
    const std::string& key = setting.key;
    // Under min_group = 1 they mean nothing, and checkpoints of 0.3.0 were made without them.
    if (key == "privacy.min_group" || key == "privacy.gradients") return cluster.privacy.min_group == 1;
    if (key.starts_with("train.test") || key == "train.addresses" || key == "train.wait") return true;
    return !(key.starts_with("train.") || key == "job.task" || key == "job.seed" || key == "data.scale" ||
             key == "data.metric" || key == "completion.rank" || key == "graph.neighbours");
  });
  std::ranges::find(shared, "train.topology", &config::Setting::key)->value = topology_name(cluster);
  shared.push_back({"the list of sites", fmt::format("{}", fmt::join(cluster.site_names(), ", "))});
  return shared;
}

std::uint64_t reading_checksum(const config::Cluster& cluster) {
  std::vector<config::Setting> reading = cluster.settings;
  std::erase_if(reading, [](const config::Setting& setting) {
    return !(setting.key.starts_with("data.") || setting.key.starts_with("privacy.")) || setting.key == "privacy.kits";
  });
  return io::checksum(io::pack(reading));
}

std::string phase_name(const config::Cluster& cluster, int phase) {
  if (cluster.train.model == config::ModelKind::laprls) return phase == 0 ? "completion" : "training";
  return phase == 0 ? "training" : validation_stage;
}

}  // namespace labelmesh::pipeline
