#include "actors/monitor/console.hpp"

#include "actors/actor.hpp"
#include "actors/background.hpp"
#include "actors/watch.hpp"
#include "messages/interfaces.hpp"

namespace labelmesh::actors {

struct ConsoleLine::Shared {
  Shared(const config::Cluster& cluster, const io::Kit& kit)
      : endpoint(server_endpoint(cluster, kit)),
        watch(cluster.supervision.heartbeat_timeout),
        network(kit, watch.interval()) {}

  void change(const std::function<void()>& how) {
    const std::scoped_lock lock(mutex);
    how();
    changed.notify_all();
  }

  /// Puts one question on the current connection, and waits until `slot` holds its answer.
  template <class Request, class Answer>
  std::optional<Answer> ask(Request request, std::optional<Answer>& slot, Time deadline) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, deadline, [this] { return health.connected || health.refused; });
    if (!health.connected) return std::nullopt;
    const auto asked_on = losses;
    request.ticket = ++ticket;
    slot.reset();
    tell(actor, std::move(request));
    changed.wait_until(lock, deadline, [&] { return slot || losses != asked_on; });
    return std::exchange(slot, std::nullopt);
  }

  Endpoint endpoint;
  Watch watch;
  Network network;
  messages::ConsoleActor actor;

  std::mutex mutex;  ///< for what follows
  std::condition_variable changed;
  Health health{.problem = "it does not answer"};
  std::uint64_t losses = 0;
  std::uint64_t ticket = 0;
  std::optional<messages::ClusterView> view;
  std::optional<messages::ClusterView> last_view;
  std::optional<messages::Command::Outcome> outcome;
};

namespace {

class Console final : public Actor<messages::ConsoleActor> {
 public:
  Console(caf::actor_config& settings, ConsoleLine::Shared* shared)
      : Actor(settings, shared->network, "console"), shared_(*shared) {}

  behavior_type make_behavior() override {
    dialler_.run([this] { dial(); });
    on_tick({});
    return behave(remote(&Console::on_view), remote(&Console::on_outcome),
                  here(&Console::pass_on<messages::ViewRequest>), here(&Console::pass_on<messages::CommandRequest>),
                  here(&Console::on_attached), here(&Console::on_tick));
  }

 private:
  void dial() {
    for (Seconds pause{0.005};; pause = std::min(pause * 1.3, Seconds(0.25))) {
      try {
        const auto monitor =
            network().dial(shared_.endpoint, io::Role::server, std::string(config::server_name), Seconds(3));
        return tell(handle(), messages::Attached{caf::actor_cast<messages::MonitorActor>(monitor)});
      } catch (const Refused& error) {
        return shared_.change([&] { shared_.health = {false, true, error.what()}; });
      } catch (const std::exception& error) {
        shared_.change([&] { shared_.health.problem = error.what(); });
      }
      if (!dialler_.sleep(pause)) return;
    }
  }

  void on_attached(messages::Attached attached) {
    monitor_ = std::move(attached.monitor);
    // From the first message on, each side learns when the other is gone. No question has this ticket.
    post(monitor_, messages::ViewRequest{UINT64_MAX, {0, 0}});
    shared_.change([this] { shared_.health = {true}; });
  }

  void lost(const caf::actor_addr& actor) override {
    if (proxy_of(monitor_) != proxy_of(actor)) return;
    network().disconnect(actor);
    monitor_ = nullptr;
    shared_.change([this] {
      shared_.health = {false, false, "the connection has ended"};
      ++shared_.losses;
    });
    dialler_.run([this] { dial(); });
  }

  template <class Request>
  void pass_on(Request request) {
    if (monitor_ && window(monitor_).has_room()) post(monitor_, request);
  }

  void on_view(messages::ViewReply reply) {
    const auto strays = [&](const messages::RoundView& round) {
      return std::ranges::any_of(round.replies,
                                 [&](const auto& each) { return each.client >= reply.view.clients.size(); });
    };
    if (std::ranges::any_of(reply.view.rounds, strays)) return;
    shared_.change([&] {
      if (reply.view.job.ended == 0) shared_.last_view.reset();
      if (reply.ticket == 0)
        shared_.last_view = std::move(reply.view);
      else if (reply.ticket == shared_.ticket)
        shared_.view = std::move(reply.view);
    });
  }

  void on_outcome(messages::CommandReply reply) {
    shared_.change([&] {
      if (reply.ticket == shared_.ticket) shared_.outcome = std::move(reply.outcome);
    });
  }

  void on_tick(messages::Tick) {
    Watch& watch = shared_.watch;
    if (watch.tick(now()) && monitor_ && watch.too_long(network().silence(monitor_.address())))
      network().disconnect(monitor_.address());
    remind(watch.interval(), messages::Tick{});
  }

  ConsoleLine::Shared& shared_;
  messages::MonitorActor monitor_;
  Background dialler_;
};

}  // namespace

ConsoleLine::ConsoleLine(const config::Cluster& cluster, const io::Kit& kit)
    : shared_(std::make_shared<Shared>(cluster, kit)) {
  if (shared_->network.identity().role != io::Role::console)
    throw InputError(R"({} is the kit of "{}", not that of a console; copy the right one)", kit.folder,
                     shared_->network.identity().name);
  shared_->actor = shared_->network.system().spawn<Console>(shared_.get());
}

ConsoleLine::Health ConsoleLine::health() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->health;
}

std::optional<messages::ClusterView> ConsoleLine::look(messages::Depth depth, Seconds timeout) {
  const Time deadline = now() + timeout;
  for (;;) {
    auto view = shared_->ask(messages::ViewRequest{0, depth}, shared_->view, deadline);
    if (view || now() >= deadline || health().refused) return view;
  }
}

std::optional<messages::ClusterView> ConsoleLine::take_last_view() {
  const std::scoped_lock lock(shared_->mutex);
  return std::exchange(shared_->last_view, std::nullopt);
}

std::optional<messages::Command::Outcome> ConsoleLine::command(messages::CommandRequest request, Seconds timeout) {
  return shared_->ask(std::move(request), shared_->outcome, now() + timeout);
}

}  // namespace labelmesh::actors
