#include "actors/transport/network.hpp"

#include <csignal>
#include <map>
#include <mutex>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/binary_serializer.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/network/default_multiplexer.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <spdlog/spdlog.h>

#include "actors/transport/connection.hpp"
#include "actors/transport/gate.hpp"
#include "actors/transport/wire_types.hpp"
#include "io/trust/site_key.hpp"
#include "messages/wire.hpp"

namespace labelmesh::actors {
namespace {

/// CAF derives node ids from the process id and the hardware, so they collide between containers. This module starts
/// after the middleman has set the id and before anything has used it.
class RandomNodeId final : public caf::actor_system::module {
 public:
  explicit RandomNodeId(caf::actor_system& system) : system_(system) {}

  void init(caf::actor_system_config&) override {
    caf::node_id::default_data::host_id_type host{};
    for (auto& byte : host) byte = io::random_number();
    const_cast<caf::node_id&>(system_.node()) = caf::make_node_id(1, host);
  }
  void start() override {}
  void stop() override {}
  id_t id() const override { return network_manager; }
  void* subtype_ptr() override { return this; }

 private:
  caf::actor_system& system_;
};

NodeId serialized(const caf::node_id& node) {
  std::vector<char> bytes;
  caf::binary_serializer sink(nullptr, bytes);
  NodeId id{};
  if (!node.serialize(sink) && bytes.size() == id.size()) std::copy(bytes.begin(), bytes.end(), id.begin());
  return id;
}

}  // namespace

struct SystemSettings : caf::actor_system_config {
  SystemSettings(Seconds heartbeat, int threads) {
    // Work stealing polls, which starves the other processes of a host.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", threads);
    set("middleman.workers", 0);
    set("middleman.attach-utility-actors", true);
    set("middleman.app-identifiers", std::vector{std::string(messages::protocol)});
    set("middleman.heartbeat-interval", std::chrono::duration_cast<caf::timespan>(heartbeat));
    set("middleman.connection-timeout", caf::timespan(0));
    load<caf::io::middleman>();
    module_factories.emplace_back([](caf::actor_system& system) { return new RandomNodeId(system); });
    register_wire_types(*this);
  }
};

struct Network::State {
  struct Open {
    std::shared_ptr<Link> link;
    std::function<void()> cut;
  };

  State(const io::Kit& kit, Seconds heartbeat, int threads)
      : tls(kit), settings(heartbeat, threads), system(settings) {}

  std::optional<Open> find(const NodeId& id) const {
    const std::scoped_lock lock(mutex);
    const auto found = open.find(id);
    return found == open.end() ? std::nullopt : std::optional(found->second);
  }

  caf::io::scribe_ptr wrap(std::unique_ptr<Session> session);

  void cut_revoked() {
    const std::scoped_lock lock(mutex);
    for (const auto& entry : open)
      if (tls.is_revoked(entry.second.link->peer)) system.middleman().backend().post(entry.second.cut);
  }

  mutable std::mutex mutex;
  std::map<NodeId, Open> open;
  std::set<caf::actor_id> exposed;
  Traffic of_closed;
  TlsContext tls;
  SystemSettings settings;
  caf::actor_system system;
  caf::actor broker = system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP"));
  std::unique_ptr<Gate> gate;
};

caf::io::scribe_ptr Network::State::wrap(std::unique_ptr<Session> session) {
  auto link = std::make_shared<Link>();
  link->peer = session->peer();
  // Set and read on the middleman's thread only.
  auto alive = std::make_shared<Connection*>();
  const auto cut = [alive] {
    if (*alive) caf::intrusive_ptr<Connection>(*alive)->cut();
  };
  const auto claim = [this, link, cut](const NodeId& id) {
    // A node that dials again has given its old connection up. It gets in at its next attempt.
    if (const auto old = find(id); old && old->link->peer.serial == link->peer.serial) {
      old->cut();
      return false;
    }
    const std::scoped_lock lock(mutex);
    return open.try_emplace(id, Open{link, cut}).second;
  };
  const auto reachable = [this](caf::actor_id actor) {
    const std::scoped_lock lock(mutex);
    return exposed.contains(actor);
  };
  const auto closed = [this, link, alive] {
    *alive = nullptr;
    const std::scoped_lock lock(mutex);
    std::erase_if(open, [&](const auto& entry) { return entry.second.link == link; });
    of_closed.sent += link->bytes_sent;
    of_closed.received += link->bytes_received;
  };
  FrameGuard guard(
      {link->peer.role, session->side() == Session::Side::dialler, serialized(system.node()), claim, reachable});
  auto& multiplexer = static_cast<caf::io::network::default_multiplexer&>(system.middleman().backend());
  auto connection = caf::make_counted<Connection>(multiplexer, std::move(session), link, std::move(guard), closed);
  *alive = connection.get();
  return connection;
}

Endpoint server_endpoint(const config::Cluster& cluster, const io::Kit& kit) {
  const std::string output = weakly_canonical(absolute(cluster.job.output / "x"));
  return {cluster.server.address, fmt::format("labelmesh-{:016x}", io::checksum(io::as_bytes(kit.authority + output)))};
}

Network::Network(const io::Kit& kit, Seconds heartbeat, int threads)
    : state_(std::make_unique<State>(kit, heartbeat, threads)) {
  // OpenSSL writes without MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
  for (const auto service : {caf::atom("SpawnServ"), caf::atom("ConfigServ")}) system().registry().erase(service);
}

Network::~Network() = default;

caf::actor_system& Network::system() { return state_->system; }
const io::Identity& Network::identity() const { return state_->tls.identity(); }

void Network::expose(caf::actor_id actor) {
  const std::scoped_lock lock(state_->mutex);
  state_->exposed.insert(actor);
}

std::uint16_t Network::listen(const Endpoint& endpoint, Admission admission,
                              std::function<caf::actor(const io::Identity&)> host) {
  std::vector<io::Descriptor> listeners;
  listeners.push_back(listen_on(endpoint.address));
  if (!endpoint.local_name.empty()) listeners.push_back(listen_locally(endpoint.local_name));
  const std::uint16_t port = port_of(listeners.front());
  const auto arrival = [this, port, host = std::move(host)](std::unique_ptr<Session> session) {
    if (const caf::actor actor = host(session->peer()))
      caf::anon_send(state_->broker, caf::publish_atom_v, state_->wrap(std::move(session)), port,
                     caf::actor_cast<caf::strong_actor_ptr>(actor), std::set<std::string>());
  };
  state_->gate = std::make_unique<Gate>(state_->tls, std::move(listeners), std::move(admission), arrival);
  return port;
}

caf::actor Network::dial(const Endpoint& endpoint, io::Role role, const std::string& name, Seconds timeout) {
  auto connection = state_->wrap(
      open_session(state_->tls, endpoint.local_name, endpoint.address, expect(role, name), now() + timeout));
  caf::actor actor;
  caf::scoped_actor self(system(), true);
  self->request(state_->broker, std::chrono::duration_cast<std::chrono::milliseconds>(timeout), caf::connect_atom_v,
                connection, endpoint.address.port)
      .receive([&](const caf::node_id&, const caf::strong_actor_ptr& found,
                   const std::set<std::string>&) { actor = caf::actor_cast<caf::actor>(found); },
               [](const caf::error&) {});
  if (actor) return actor;
  system().middleman().backend().post([connection] { static_cast<Connection&>(*connection).cut(); });
  throw Unreachable("the connection ended during the greeting");
}

std::optional<io::Identity> Network::peer(const caf::actor_addr& actor) const {
  if (actor.node() == state_->system.node()) return identity();
  const auto found = state_->find(serialized(actor.node()));
  return found ? std::optional(found->link->peer) : std::nullopt;
}

Seconds Network::silence(const caf::actor_addr& actor) const {
  if (actor.node() == state_->system.node()) return Seconds(0);
  const auto found = state_->find(serialized(actor.node()));
  return found ? found->link->silence() : Seconds::max();
}

void Network::disconnect(const caf::actor_addr& actor) {
  if (const auto found = state_->find(serialized(actor.node()))) system().middleman().backend().post(found->cut);
}

std::vector<std::string> Network::follow_revocations() {
  if (state_->tls.with_revocations([](io::Revocations& all) { return all.follow_kit(); })) state_->cut_revoked();
  return state_->tls.with_revocations([](const io::Revocations& all) { return all.listed(); });
}

void Network::hear_revocations(const std::vector<std::string>& serials, const caf::actor_addr& server) {
  const auto teller = peer(server);
  if (!teller || serials.empty()) return;
  try {
    state_->tls.with_revocations([&](io::Revocations& all) { all.hear(serials, *teller); });
  } catch (const std::runtime_error& error) {
    spdlog::warn("the revoked certificates are known only until this node ends: {}", error.what());
  }
  state_->cut_revoked();
}

Network::Traffic Network::traffic() const {
  const std::scoped_lock lock(state_->mutex);
  Traffic total = state_->of_closed;
  for (const auto& entry : state_->open) {
    total.sent += entry.second.link->bytes_sent;
    total.received += entry.second.link->bytes_received;
  }
  return total;
}

}  // namespace labelmesh::actors
