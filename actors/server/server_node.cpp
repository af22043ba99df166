#include "actors/server/server_node.hpp"

#include <unistd.h>

#include "actors/client.hpp"
#include "actors/supervisor.hpp"
#include "actors/training/training_actors.hpp"

namespace labelmesh::actors {
namespace {

std::vector<Child> children_of(ServerNode& shared, bool training) {
  std::vector<Child> children;
  const auto add = [&](const std::string& name, auto spawn) {
    children.push_back(
        {name, [&shared, name, spawn](std::int64_t restarts) {
           if (restarts > 0) ++shared.actor_restarts;
           shared.events.add("actor", {{"node", config::server_name}, {"actor", name}, {"restarts", restarts}});
           return caf::actor_cast<caf::actor>(spawn(shared));
         }});
  };
  if (training) {
    add("watcher", spawn_watcher);
  } else {
    add("server", spawn_server);
    add("encoder", spawn_encoder);
    add("decoder", spawn_decoder);
    add("worker",
        [](ServerNode& own) { return spawn_own_worker(own.node, own.network, [&own] { return own.server.get(); }); });
  }
  add("monitor", spawn_monitor);
  return children;
}

}  // namespace

void start_server_node(ServerNode& shared) {
  const config::Cluster& cluster = shared.node.cluster;
  const auto lists = [](const config::Cluster& file, const io::Identity& caller) {
    return caller.role == io::Role::client && std::ranges::count(file.clients, caller.name, &config::Client::name) > 0;
  };
  const auto admission = [&cluster, lists,
                          stays = shared.node.launch.stay](const io::Identity& caller) -> std::optional<std::string> {
    if (caller.role == io::Role::console || lists(cluster, caller)) return std::nullopt;
    if (stays && lists(config::load_cluster(cluster.file), caller)) return std::nullopt;
    return fmt::format(R"(the server's cluster file has no {} named "{}"; ask its operator)", to_string(caller.role),
                       caller.name);
  };
  const auto host = [&shared, lists](const io::Identity& caller) {
    if (caller.role == io::Role::console) return caf::actor_cast<caf::actor>(shared.monitor.get());
    // One that joins with the next job gets no actor yet, and goes on dialling.
    return lists(shared.node.cluster, caller) ? caf::actor_cast<caf::actor>(shared.server.get()) : caf::actor();
  };
  Endpoint endpoint = server_endpoint(cluster, shared.node.kit);
  endpoint.address = cluster.server.listen;
  endpoint.address.port = shared.network.listen(endpoint, admission, host);

  shared.paused = shared.node.launch.paused;
  const bool training = shared.node.launch.job == JobKind::train;
  if (training && shared.node.launch.restarts == 0) keep_labelling_results(shared.output.path());
  shared.output.begin(shared.events, shared.node.launch.restarts > 0);
  observe_events(shared);
  shared.events.add(
      "listening",
      {{"address", to_string(endpoint.address)}, {"pid", getpid()}, {"restarts", shared.node.launch.restarts}});
  shared.supervisor.set(spawn_supervisor(shared.node, shared.network, children_of(shared, training)));
}

}  // namespace labelmesh::actors
