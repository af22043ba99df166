#include <netdb.h>

#include "actors/supervisor.hpp"
#include "actors/training/training_actors.hpp"
#include "actors/transport/sockets.hpp"
#include "pipeline/training/setup.hpp"

namespace labelmesh::actors {
namespace {

bool is_loopback(const std::string& host) { return host.starts_with("127.") || host == "::1" || host == "localhost"; }

/// This host's address on the way to `other`. Connecting a datagram socket picks the route and sends nothing.
std::optional<std::string> address_towards(const std::string& other) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(other.c_str(), "9", &hints, &found) != 0) return std::nullopt;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const io::Descriptor probe(socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_storage storage{};
  auto* own = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> text{};
  if (connect(probe.get(), found->ai_addr, found->ai_addrlen) != 0 || getsockname(probe.get(), own, &size) != 0 ||
      getnameinfo(own, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0)
    return std::nullopt;
  return text.data();
}

config::Address own_address(const Node& node) {
  if (auto stated = pipeline::stated_address(node.cluster, node.name)) return *stated;
  const std::string& login = node.cluster.client(node.name).host;
  const std::string& server = node.cluster.server.address.host;
  if (!login.empty() && is_loopback(server)) return {login.substr(login.find('@') + 1)};
  // Peers that were started through ssh find this one where they found the server.
  const auto remote = [](const config::Client& client) { return !client.host.empty(); };
  if (is_loopback(server) && std::ranges::any_of(node.cluster.clients, remote)) return {"*"};
  if (is_own_name_on_loopback(server)) return {"*"};
  return {address_towards(server).value_or("127.0.0.1")};
}

}  // namespace

Endpoint peer_endpoint(const Node& node, int peer, const config::Address& address) {
  const config::Address where{address.host == "*" ? node.cluster.server.address.host : address.host, address.port};
  return {where, fmt::format("{}-peer-{}", server_endpoint(node.cluster, node.kit).local_name, peer)};
}

void start_peer_node(PeerNode& shared) {
  const config::Cluster& cluster = shared.node.cluster;
  pipeline::check_training(cluster);
  const int self = pipeline::peer_number(cluster, shared.node.name);
  if (self < 0)
    throw InputError("{} has no data, and only sites take part in training; leave it out", shared.node.name);

  const auto admission = [&cluster, neighbours = pipeline::training_topology(cluster).neighbours(self)](
                             const io::Identity& caller) -> std::optional<std::string> {
    if (caller.role == io::Role::client &&
        std::ranges::count(neighbours, pipeline::peer_number(cluster, caller.name)) > 0)
      return std::nullopt;
    return fmt::format(R"("{}" is not its neighbour; give all sites the same train.topology)", caller.name);
  };
  shared.address = own_address(shared.node);
  // A stated name may be that of a gateway, so it cannot be bound.
  config::Address bound = shared.address;
  if (!is_loopback(bound.host)) bound.host = bound.host.find(':') == std::string::npos ? "0.0.0.0" : "::";
  shared.address.port =
      shared.network.listen(peer_endpoint(shared.node, self, bound), admission,
                            [&shared](const io::Identity&) { return caf::actor_cast<caf::actor>(shared.peer.get()); });
  const auto spawn = [&shared](std::int64_t restarts) {
    return caf::actor_cast<caf::actor>(spawn_peer(shared, restarts));
  };
  shared.supervisor = spawn_supervisor(shared.node, shared.network, {{"peer", spawn}});
}

}  // namespace labelmesh::actors
