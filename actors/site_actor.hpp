#pragma once

#include "actors/actor.hpp"
#include "actors/node.hpp"
#include "io/stewardship/audit_log.hpp"

namespace labelmesh::actors {

/// What a client and a training peer share. At a site, all that they send is first written to its audit log, and the
/// server hears when they wait for approval.
template <class Interface>
class SiteActor : public Actor<Interface> {
 public:
  SiteActor(caf::actor_config& settings, Node& node, Network& network, const config::Client& entry, std::string name)
      : Actor<Interface>(settings, network, std::move(name)), node_(node) {
    if (entry.is_site()) audit_.emplace(node.cluster.job.output / entry.name);
  }

 protected:
  void sending(const caf::actor_addr& to, std::string_view content, const io::Bytes& bytes) override {
    // Without a connection, nothing leaves.
    if (const auto recipient = audit_ ? this->network().peer(to) : std::nullopt)
      audit_->sent(content, recipient->name, bytes);
  }

  /// Call it at each tick.
  template <class Server>
  void tell_state(const Server& server, bool is_news = false) {
    const bool waits = awaits_approval_;
    if (server && (std::exchange(told_waiting_, waits) != waits || is_news))
      this->post(server, messages::SiteState{waits});
  }

  Node& node_;
  std::optional<io::AuditLog> audit_;
  std::atomic<bool> awaits_approval_{false};
  bool told_waiting_ = false;  ///< on this connection
};

}  // namespace labelmesh::actors
