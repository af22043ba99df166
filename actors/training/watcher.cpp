#include "actors/actor.hpp"
#include "actors/server/job_run.hpp"
#include "actors/server/roster.hpp"
#include "actors/supervisor.hpp"
#include "actors/training/chronicle.hpp"
#include "actors/training/training_actors.hpp"
#include "actors/watch.hpp"

namespace labelmesh::actors {
namespace {

class Watcher final : public Actor<messages::WatcherActor> {
 public:
  Watcher(caf::actor_config& settings, ServerNode* shared)
      : Actor(settings, shared->network, "watcher"),
        shared_(*shared),
        cluster_(shared->node.cluster),
        watch_(cluster_.supervision.heartbeat_timeout) {
    for (const auto& client : cluster_.clients)
      if (client.is_site()) seats_.push_back({{client}, {}});
    directory_.addresses.resize(seats_.size());
    // Callers and commands find the node's main actor in this slot.
    shared_.server.set(caf::actor_cast<messages::ServerActor>(handle()));
  }

  behavior_type make_behavior() override {
    shared_.events.add("start", {{"paused", shared_.paused.load()}, {"job", "train"}});
    chronicle_.emplace(cluster_, shared_.events);
    for (const Seat& seat : seats_) shared_.events.add("node", seat.describe());
    on_tick({});
    return behave(remote(&Watcher::on_hello), remote(&Watcher::on_whereabouts), remote(&Watcher::on_answer),
                  remote(&Watcher::on_progress), remote(&Watcher::on_outcome), here(&Watcher::on_command),
                  here(&Watcher::on_tick));
  }

  void on_exit() override {
    shared_.server.set({});
    seats_.clear();
    Actor::on_exit();
  }

 private:
  using Presence = Member::Presence;
  using Verb = messages::Command::Verb;

  struct Seat : Member {
    messages::PeerActor actor;
  };

  Seat* find(std::string_view name) {
    const auto found = std::ranges::find_if(seats_, [&](const Seat& seat) { return seat.entry.name == name; });
    return found == seats_.end() ? nullptr : &*found;
  }

  /// The number of the peer that sent the current message, if it has been admitted.
  std::optional<int> reporter() {
    for (int peer = 0; peer < std::ssize(seats_); ++peer)
      if (seats_[peer].actor == sender<caf::actor_addr>()) return peer;
    return std::nullopt;
  }

  void become(Seat& seat, Presence presence) {
    seat.become(presence);
    if (!closing_) shared_.events.add("node", seat.describe());
  }

  void on_hello(messages::Hello hello) {
    const auto actor = sender<messages::PeerActor>();
    const auto identity = network().peer(actor.address());
    Seat* seat = identity ? find(identity->name) : nullptr;
    if (!seat) return post(actor, messages::Dismissal{2, "only sites take part in training"});
    if (const auto reason = objection(shared_.node, *seat, hello)) return post(actor, messages::Dismissal{2, *reason});
    seat->actor = actor;
    seat->join(std::move(hello));
    shared_.events.add("node", seat->describe());
    if (closing_) post(actor, messages::Dismissal{shared_.exit_status});
  }

  void on_whereabouts(messages::Whereabouts whereabouts) {
    if (const auto peer = reporter()) directory_.addresses[*peer] = std::move(whereabouts.address);
    publish_directory();
  }

  void publish_directory() {
    directory_.paused = shared_.paused;
    for (const Seat& seat : seats_)
      if (seat.actor) post(seat.actor, directory_);
  }

  void lost(const caf::actor_addr& actor) override {
    for (Seat& seat : seats_)
      if (seat.actor == actor) {
        seat.actor = nullptr;
        become(seat, Presence::down);
      }
    if (closing_ && std::ranges::none_of(seats_, &Seat::ready)) shared_.node.finish(shared_.exit_status);
  }

  void on_progress(const messages::TrainingProgress& progress) {
    if (const auto peer = reporter(); peer && shared_.exit_status < 0) chronicle_->add(*peer, progress);
  }

  void on_outcome(messages::TrainingOutcome outcome) {
    const auto peer = reporter();
    if (!peer || shared_.exit_status >= 0) return;
    const bool fatal = outcome.exit_status != 0 && outcome.weights == 0;
    chronicle_->add(*peer, std::move(outcome));
    if (fatal || is_over()) end();
  }

  /// Whether every peer has either finished, or is not to be expected any more.
  bool is_over() const {
    bool any_finished = false;
    Seconds least_absence = Seconds::max();
    for (int peer = 0; peer < std::ssize(seats_); ++peer) {
      if (chronicle_->outcome(peer))
        any_finished = true;
      else
        least_absence = std::min(least_absence, seats_[peer].ready() ? Seconds(0) : now() - seats_[peer].since);
    }
    return least_absence > (any_finished ? 2 * cluster_.supervision.heartbeat_timeout : cluster_.supervision.patience);
  }

  void on_tick(messages::Tick) {
    if (closing_ && now() > *closing_) shared_.node.finish(shared_.exit_status);
    if (watch_.tick(now()) && !closing_) {
      for (Seat& seat : seats_) {
        if (!seat.actor || watch_.too_long(network().silence(seat.actor.address())) != seat.ready()) continue;
        become(seat, seat.ready() ? Presence::stalled : Presence::ready);
        if (!seat.ready())
          shared_.events.add("restart_wanted", {{"node", seat.entry.name}, {"reason", "it has stalled"}});
      }
      if (shared_.exit_status < 0) chronicle_->write_rounds();
      if (shared_.exit_status < 0 && is_over()) end();
    }
    remind(watch_.interval(), messages::Tick{});
  }

  /// `instead` overrules what the peers have reported.
  void end(std::optional<messages::TrainingOutcome> instead = std::nullopt) {
    if (shared_.exit_status < 0) {
      const auto [status, summary] = chronicle_->conclude();
      std::int64_t restarts = shared_.node.launch.restarts + shared_.actor_restarts;
      for (const Seat& seat : seats_) restarts += seat.process_restarts + seat.actor_restarts;
      record_end(shared_,
                 instead ? failed_job(0, instead->exit_status, instead->status, instead->reason, summary)
                         : messages::JobEnded{0, status, io::to_text(summary)},
                 restarts, began_);
    }
    if (closing_) return;
    closing_ = now() + Seconds(1);
    shared_.events.add("closing");
    const bool quiet = shared_.exit_status == 0 || !shared_.node.launch.run.empty();
    for (const Seat& seat : seats_)
      if (seat.actor)
        post(seat.actor,
             messages::Dismissal{shared_.exit_status, quiet ? "" : "training has failed; the server's log says why"});
    if (std::ranges::none_of(seats_, &Seat::ready)) shared_.node.finish(shared_.exit_status);
  }

  // -- Operators' commands

  void on_command(const messages::Command& command) {
    Seat* seat = find(command.node);
    if (command.verb == Verb::stop) {
      end({{command.number == 2 ? 2 : 1, "stopped", command.node}});
    } else if (command.verb == Verb::abort) {
      end({{1, "aborted", "an operator aborted the job"}});
    } else if (command.verb == Verb::pause || command.verb == Verb::resume) {
      shared_.paused = command.verb == Verb::pause;
      shared_.events.add("pause", {{"paused", shared_.paused.load()}});
      publish_directory();
    } else if (command.verb != Verb::restart && command.verb != Verb::slow && command.verb != Verb::crash &&
               command.verb != Verb::logs) {
      return command.answered({false, {"this has no meaning in training"}});
    } else if (command.verb == Verb::logs && command.node == config::server_name) {
      return command.answered({true, recent_log()});
    } else if (!seat || !seat->ready()) {
      return command.answered({false, {fmt::format("no site named {} is ready", command.node)}});
    } else if (command.verb == Verb::logs) {
      log_requests_[++shared_.counter] = command.answered;
      return post(seat->actor, messages::Errand{shared_.counter, 0, messages::ShowLog{}});
    } else if (command.verb == Verb::restart) {
      post(seat->actor, messages::Dismissal{gave_up});
    } else {
      post(seat->actor,
           messages::Order{command.verb == Verb::slow ? messages::Order::Kind::slow : messages::Order::Kind::crash,
                           command.number});
    }
    command.answered({true});
  }

  void on_answer(messages::Answer answer) {
    auto* log = std::get_if<messages::LogLines>(&answer.reply);
    if (auto request = log_requests_.extract(answer.ticket); request && log)
      request.mapped()({true, std::move(log->lines)});
  }

  ServerNode& shared_;
  const config::Cluster& cluster_;
  Watch watch_;
  std::vector<Seat> seats_;
  messages::Directory directory_;
  std::optional<Chronicle> chronicle_;
  std::map<std::uint64_t, std::function<void(messages::Command::Outcome)>> log_requests_;
  Time began_ = now();
  std::optional<Time> closing_;  ///< the deadline for peers to leave
};

}  // namespace

messages::WatcherActor spawn_watcher(ServerNode& shared) { return shared.network.system().spawn<Watcher>(&shared); }

void keep_labelling_results(const std::filesystem::path& output) {
  if (!exists(output / "summary.json")) return;
  const auto summary = io::Json::parse(io::read_file(output / "summary.json"), nullptr, false);
  if (!summary.is_object() || summary.value("job", "") == "train" || summary.contains("error")) return;
  for (const auto* name : {"summary.json", "events.jsonl", "report.html"})
    if (exists(output / name)) io::write_file(output / "labelling" / name, io::read_file(output / name));
}

}  // namespace labelmesh::actors
