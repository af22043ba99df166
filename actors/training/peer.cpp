#include <sys/resource.h>

#include "actors/site_actor.hpp"
#include "actors/training/trainee_thread.hpp"
#include "actors/training/training_actors.hpp"
#include "actors/watch.hpp"
#include "pipeline/site/gatekeeper.hpp"
#include "pipeline/training/setup.hpp"

namespace labelmesh::actors {
namespace {

constexpr int the_watcher = -1;

/// Keeps a site connected to its neighbours and to the watcher, and carries its Trainee's messages.
class PeerActor final : public SiteActor<messages::PeerActor> {
 public:
  PeerActor(caf::actor_config& settings, PeerNode* shared, std::int64_t restarts)
      : SiteActor(settings, shared->node, shared->network, shared->node.cluster.client(shared->node.name), "peer"),
        shared_(*shared),
        self_(pipeline::peer_number(node_.cluster, node_.name)),
        restarts_(restarts),
        threads_(node_.threads_for(node_.cluster.client(node_.name))),
        watch_(node_.cluster.supervision.heartbeat_timeout, node_.cluster.clients.size()),
        trainee_(
            node_, threads_, [this] { return load_if_allowed(); },
            [this](pipeline::Trainee::Output output, Seconds rest) {
              then([this, output = std::move(output), rest] { on_output(output, rest); });
            }) {
    shared_.peer.set(handle());
  }

  behavior_type make_behavior() override {
    // Of two neighbours, the later one in the cluster file dials.
    const math::Topology topology = pipeline::training_topology(node_.cluster);
    for (const int neighbour : topology.neighbours(self_))
      if (neighbour < self_) dial(neighbour);
    dial(the_watcher);
    if (crowds_the_watcher()) hold_until_watched();
    trainee_.wake();
    on_tick({});
    return behave(remote(&PeerActor::on_greeting), remote(&PeerActor::on_letter<messages::Notes>),
                  remote(&PeerActor::on_letter<messages::MaskSeed>),
                  remote(&PeerActor::on_letter<messages::TrainingShare>), remote(&PeerActor::on_directory),
                  remote(&PeerActor::on_request), remote(&PeerActor::on_order), remote(&PeerActor::on_dismissal),
                  remote(&PeerActor::on_welcome), remote(&PeerActor::on_outcome), continuations(),
                  here(&PeerActor::on_tick));
  }

  void on_exit() override {
    shared_.peer.set({});
    diallers_.clear();
    trainee_.stop();
    for (const auto& entry : std::exchange(others_, {})) network().disconnect(entry.second.address());
    Actor::on_exit();
  }

 private:
  /// On the trainee's thread. Peers need no server, so the terms are those of the site's own cluster file.
  pipeline::TrainingSource load_if_allowed() {
    const config::Client& site = node_.cluster.client(node_.name);
    pipeline::Gatekeeper gatekeeper(node_.cluster, site, node_.launch.by_hand(), *audit_,
                                    pipeline::terms_of(node_.cluster, "train", node_.launch.starter()));
    return pipeline::load_training_source(node_.cluster, site, [&](const io::SiteRelease& made) {
      gatekeeper.clear(made, [this] {
        awaits_approval_ = true;
        return trainee_.sleep(Seconds(0.1));
      });
      awaits_approval_ = false;
    });
  }

  // -- Connections

  /// Each has its own thread, as a stalled host holds a dialler up.
  void dial(int other) {
    Background& dialler = diallers_[other];
    dialler.run([this, other, &dialler] {
      for (Seconds pause{0.002};; pause = std::min(pause * 1.3, Seconds(0.2))) {
        try {
          return then([this, other, actor = reach(other)] { joined(other, actor, true); });
        } catch (const Refused& error) {
          spdlog::error("cannot join {}: {}", name_of(other), error.what());
          return node_.finish(2);
        } catch (const std::exception&) {
          if (!dialler.sleep(pause)) return;
        }
      }
    });
  }

  caf::actor reach(int other) {
    const Seconds timeout = node_.cluster.supervision.heartbeat_timeout;
    if (other == the_watcher)
      return network().dial(server_endpoint(node_.cluster, node_.kit), io::Role::server, name_of(other), timeout);
    const auto told = addresses_.get();
    const auto address = pipeline::stated_address(node_.cluster, name_of(other))
                             .value_or(other < std::ssize(told) ? told[other] : config::Address());
    return network().dial(peer_endpoint(node_, other, address), io::Role::client, name_of(other), timeout);
  }

  std::string name_of(int other) const {
    return other == the_watcher ? std::string(config::server_name) : node_.cluster.site_names()[other];
  }

  void joined(int other, const caf::actor& actor, bool dialled) {
    if (others_.contains(other)) drop(other);
    others_[other] = actor;
    if (other != the_watcher) {
      if (dialled) post(caf::actor_cast<messages::PeerActor>(actor), messages::Greeting{node_.launch.run});
      return trainee_.connect(other);
    }
    told_waiting_ = false;
    post(watcher(), node_.hello(restarts_, threads_));
    post(watcher(), messages::Whereabouts{shared_.address});
    report();
  }

  void on_greeting(const messages::Greeting& greeting) {
    const auto actor = sender<caf::actor>();
    const auto identity = network().peer(actor.address());
    const bool other_run = !greeting.run.empty() && !node_.launch.run.empty() && greeting.run != node_.launch.run;
    if (!identity || other_run) return network().disconnect(actor.address());
    joined(pipeline::peer_number(node_.cluster, identity->name), actor, false);
  }

  void drop(int other) {
    network().disconnect(others_.extract(other).mapped().address());
    other == the_watcher ? trainee_.pause(false) : trainee_.disconnect(other);
    if (other < self_) dial(other);
  }

  std::optional<int> number_of(const caf::actor_addr& actor) const {
    for (const auto& [other, handle] : others_)
      if (proxy_of(handle) == proxy_of(actor)) return other;
    return std::nullopt;
  }

  void lost(const caf::actor_addr& actor) override {
    if (const auto other = number_of(actor)) drop(*other);
  }

  void on_tick(messages::Tick) {
    if (watch_.tick(now()))
      for (const auto& entry : others_)
        if (watch_.too_long(network().silence(entry.second.address())) &&
            !(entry.first == the_watcher && crowds_the_watcher()))
          network().disconnect(entry.second.address());
    if (watcher() || !outcome_) needed_at_ = now();
    // With nobody to dismiss it, it stays a while for late neighbours, and for a launcher to replace the server.
    if (watch_.too_long((now() - needed_at_) / (node_.launch.by_hand() ? 1 : 4))) {
      if (outcome_->exit_status != 0) spdlog::error(outcome_->reason);
      audit_->end_job(outcome_->status);
      node_.finish(outcome_->exit_status);
    }
    if (!outcome_) report();
    tell_state(watcher());
    remind(watch_.interval(), messages::Tick{});
  }

  // -- The trainee's messages

  template <class T>
  void on_letter(T letter) {
    if (const auto other = number_of(sender<caf::actor_addr>())) trainee_.receive(*other, std::move(letter));
  }

  void on_output(const pipeline::Trainee::Output& output, Seconds rest) {
    for (const auto& [to, letter] : output.letters) {
      if (!others_.contains(to)) continue;
      const auto neighbour = caf::actor_cast<messages::PeerActor>(others_[to]);
      std::visit([&](const auto& message) { post(neighbour, message); }, letter);
    }
    progress_.steps.insert(progress_.steps.end(), output.progress.steps.begin(), output.progress.steps.end());
    progress_.resumed_at = std::max(progress_.resumed_at, output.progress.resumed_at);
    if (output.outcome) {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      outcome_ = output.outcome;
      outcome_->peak_memory = 1024 * usage.ru_maxrss;
      outcome_->bytes_sent = network().traffic().sent;
    }
    if (output.outcome || now() - reported_at_ > report_interval(node_.cluster)) report();
    if (!(now() + rest < alarm_)) return;
    alarm_ = now() + rest;
    remind(std::max(rest, Seconds(0)), messages::Continuation{[this] {
             alarm_ = Time::max();
             trainee_.wake();
           }});
  }

  // -- The watcher

  messages::WatcherActor watcher() const {
    return others_.contains(the_watcher) ? caf::actor_cast<messages::WatcherActor>(others_.at(the_watcher))
                                         : messages::WatcherActor();
  }

  /// Among many busy peers on its host, the watcher gets too little of the processor to admit them or to answer in
  /// time. No network can fail between them, and the launcher replaces it if it does stall.
  bool crowds_the_watcher() const {
    return node_.launch.neighbours > 16 && node_.cluster.client(node_.name).runs_with_launcher();
  }

  /// The first directory ends the pause.
  void hold_until_watched() {
    trainee_.pause(true);
    remind(node_.cluster.supervision.patience / 4, messages::Continuation{[this] {
             if (!watcher() && !node_.launch.paused) trainee_.pause(false);
           }});
  }

  void report() {
    if (!watcher()) return;
    reported_at_ = now();
    if (!progress_.steps.empty() || progress_.resumed_at > 0) post(watcher(), std::exchange(progress_, {}));
    if (outcome_) post(watcher(), *outcome_);
  }

  void on_welcome(const messages::Welcome& welcome) {
    network().hear_revocations(welcome.revoked, sender<caf::actor_addr>());
  }

  void on_outcome(const messages::JobOutcome& outcome) { audit_->end_job(outcome.status); }

  void on_directory(messages::Directory directory) {
    addresses_.set(std::move(directory.addresses));
    trainee_.pause(directory.paused);
  }

  void on_request(const messages::Request& request) {
    if (watcher()) post(watcher(), messages::Answer{request.ticket, messages::LogLines{recent_log()}});
  }

  void on_order(messages::Order order) {
    if (order.kind == messages::Order::Kind::crash) throw std::runtime_error("an operator asked for a drill");
    trainee_.set_delay(Seconds(order.seconds));
  }

  void on_dismissal(const messages::Dismissal& dismissal) {
    if (!dismissal.reason.empty()) spdlog::error(dismissal.reason);
    if (dismissal.status == 0 && outcome_) trainee_.accept_model();
    node_.finish(dismissal.status);
  }

  PeerNode& shared_;
  int self_;
  std::int64_t restarts_;
  int threads_;
  Watch watch_;
  std::map<int, caf::actor> others_;  ///< the neighbours and the watcher, while connected
  Slot<std::vector<config::Address>> addresses_;
  messages::TrainingProgress progress_;  ///< not yet reported
  std::optional<messages::TrainingOutcome> outcome_;
  Time reported_at_;
  Time needed_at_ = now();
  Time alarm_ = Time::max();
  TraineeThread trainee_;
  std::map<int, Background> diallers_;
};

}  // namespace

messages::PeerActor spawn_peer(PeerNode& shared, std::int64_t restarts) {
  return shared.network.system().spawn<PeerActor>(&shared, restarts);
}

}  // namespace labelmesh::actors
