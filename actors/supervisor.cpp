#include "actors/supervisor.hpp"

#include "actors/actor.hpp"
#include "actors/restart_policy.hpp"

namespace labelmesh::actors {
namespace {

class Supervisor final : public Actor<messages::SupervisorActor> {
 public:
  Supervisor(caf::actor_config& settings, Node* node, Network* network, const std::vector<Child>& children)
      : Actor(settings, *network, "supervisor"), node_(*node) {
    for (const Child& child : children)
      children_.push_back({child, RestartPolicy(node_.cluster.supervision.max_restarts)});
  }

  behavior_type make_behavior() override {
    for (const auto& each : children_) on_start({each.child.name});
    return behave(here(&Supervisor::on_start), here(&Supervisor::on_crash));
  }

 private:
  struct Supervised {
    Child child;
    RestartPolicy policy;
    caf::actor actor;
    std::int64_t starts = 0;
  };

  void on_start(const messages::StartChild& start) {
    for (auto& each : children_)
      if (each.child.name == start.name) {
        each.actor = each.child.spawn(each.starts++);
        monitor(each.actor);
      }
  }

  void on_crash(const messages::CrashChild& crash) {
    for (const auto& each : children_)
      if (each.child.name == crash.name && each.actor) send_exit(each.actor, caf::exit_reason::kill);
  }

  void lost(const caf::actor_addr& actor) override {
    for (auto& each : children_) {
      if (each.actor != actor) continue;
      each.actor = nullptr;
      if (const auto delay = each.policy.after_failure(now())) {
        spdlog::info("restarting the {}", each.child.name);
        remind(*delay, messages::StartChild{each.child.name});
      } else {
        spdlog::error("the {} has failed too often; the lines above say why", each.child.name);
        node_.finish(gave_up);
      }
    }
  }

  Node& node_;
  std::vector<Supervised> children_;
};

}  // namespace

messages::SupervisorActor spawn_supervisor(Node& node, Network& network, std::vector<Child> children) {
  return network.system().spawn<Supervisor>(&node, &network, std::move(children));
}

}  // namespace labelmesh::actors
