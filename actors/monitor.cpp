#include <set>

#include "actors/actor.hpp"
#include "actors/server/server_node.hpp"
#include "actors/watch.hpp"

namespace labelmesh::actors {
namespace {

/// As an operator would type it.
std::string spell(const messages::CommandRequest& request) {
  using enum messages::Command::Verb;
  constexpr std::array verbs{"pause", "resume",  "abort", "start", "stop",  "restart",
                             "drain", "undrain", "set k", "slow",  "crash", "logs"};
  const std::string verb = verbs.at(std::size_t(request.verb));
  if (request.verb == set_k) return request.number == 0 ? verb + " auto" : fmt::format("{} {}", verb, request.number);
  if (request.verb == slow) return fmt::format("{} {} {}s", verb, request.node, request.number);
  return request.verb < restart ? verb : verb + " " + request.node;
}

/// Answers consoles. What it knows is in the node's observer, so a restart loses nothing. A console gets only what it
/// has asked for, within the window, and one that has fallen silent is dropped.
class Monitor final : public Actor<messages::MonitorActor> {
 public:
  Monitor(caf::actor_config& settings, ServerNode* shared)
      : Actor(settings, shared->network, "monitor"),
        shared_(*shared),
        watch_(shared->node.cluster.supervision.heartbeat_timeout) {
    shared_.monitor.set(handle());
  }

  behavior_type make_behavior() override {
    on_tick({});
    return behave(remote(&Monitor::on_view), remote(&Monitor::on_command), here(&Monitor::on_job_over), continuations(),
                  here(&Monitor::on_tick));
  }

  void on_exit() override {
    shared_.monitor.set({});
    consoles_.clear();
    Actor::on_exit();
  }

 private:
  messages::ConsoleActor asker() { return *consoles_.insert(sender<messages::ConsoleActor>()).first; }

  std::uint64_t largest_message(const caf::actor_addr&) override { return small_message; }

  void lost(const caf::actor_addr& actor) override {
    std::erase_if(consoles_, [&](const auto& console) { return console == actor; });
  }

  template <class Reply>
  void answer(const messages::ConsoleActor& console, const Reply& reply) {
    if (consoles_.contains(console) && window(console).has_room()) post(console, reply);
  }

  void on_view(messages::ViewRequest request) {
    answer(asker(), messages::ViewReply{request.ticket, shared_.observer.view(request.depth)});
  }

  void on_job_over(messages::JobOver) {
    if (consoles_.empty()) return;
    const messages::ViewReply last{0, shared_.observer.view({Observer::latest_rounds, 32})};
    for (const auto& console : consoles_) answer(console, last);
  }

  void on_command(const messages::CommandRequest& request) {
    using enum messages::Command::Verb;
    const auto console = asker();
    const auto server = shared_.server.get();
    if (request.verb > logs || !(request.number >= 0 && request.number <= 86'400))
      return answer(
          console, messages::CommandReply{request.ticket,
                                          {false, {"the server knows no such command; use its version of labelmesh"}}});
    if (!server)
      return answer(console, messages::CommandReply{request.ticket, {false, {"the server is restarting; try again"}}});

    const auto answered = [this, self = handle(), console, request](const messages::Command::Outcome& outcome) {
      tell(self, messages::Continuation{[=, this] { conclude(console, request, outcome); }});
    };
    const std::string by = "the console " + network().peer(console.address()).value_or(io::Identity()).name;
    // The server reads a stop's reason from the node, and its exit status from the number.
    tell(server, request.verb == stop ? messages::Command{stop, "an operator stopped the cluster", 1, answered}
                                      : messages::Command{request.verb, request.node, request.number, answered, by});
  }

  void conclude(const messages::ConsoleActor& console, const messages::CommandRequest& request,
                const messages::Command::Outcome& outcome) {
    answer(console, messages::CommandReply{request.ticket, outcome});
    if (outcome.done && request.verb != messages::Command::Verb::logs)
      shared_.events.add("command", {{"command", spell(request)}, {"node", request.node}});
  }

  void on_tick(messages::Tick) {
    if (watch_.tick(now()))
      for (const auto& console : consoles_)
        if (watch_.too_long(network().silence(console.address()))) network().disconnect(console.address());
    remind(watch_.interval(), messages::Tick{});
  }

  ServerNode& shared_;
  Watch watch_;
  std::set<messages::ConsoleActor> consoles_;
};

}  // namespace

messages::MonitorActor spawn_monitor(ServerNode& shared) { return shared.network.system().spawn<Monitor>(&shared); }

void observe_events(ServerNode& shared) {
  if (shared.node.launch.restarts > 0) shared.observer.replay(shared.output.path() / "events.jsonl");
  shared.events.listen([&shared](const io::Json& event) {
    shared.observer.add(event);
    if (event["event"].get_ref<const std::string&>() == "finished") tell(shared.monitor.get(), messages::JobOver{});
  });
}

}  // namespace labelmesh::actors
