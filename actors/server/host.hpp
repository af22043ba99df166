#pragma once

#include "actors/actor.hpp"
#include "actors/server/job_run.hpp"
#include "actors/server/refusal.hpp"
#include "actors/supervisor.hpp"
#include "actors/watch.hpp"

namespace labelmesh::actors {

/// What the server of a labelling job and the watcher of a training share: they admit clients, notice who stalls or
/// dies, carry requests and operators' commands to them, and dismiss them at the end.
template <class Interface>
class Host : public Actor<Interface> {
 public:
  Host(caf::actor_config& settings, ServerNode& shared, std::string name, const std::vector<config::Client>& members)
      : Actor<Interface>(settings, shared.network, std::move(name)),
        shared_(shared),
        cluster_(shared.node.cluster),
        roster_(cluster_, members),
        watch_(cluster_.supervision.heartbeat_timeout) {
    shared_.server.set(caf::actor_cast<messages::ServerActor>(this));
  }

  void on_exit() override {
    shared_.server.set({});
    for (Seat& seat : roster_) seat.actor = nullptr;
    Actor<Interface>::on_exit();
  }

  void on_hello(messages::Hello hello) {
    const auto actor = this->template sender<messages::ClientActor>();
    const auto identity = this->network().peer(actor.address());
    if (!identity) return;
    Seat* seat = roster_.find(identity->name);
    if (shared_.exit_status == reloading) return;
    if (const auto reason = seat ? objection(shared_.node, *seat, hello) : "it has no part in this job")
      return turn_away(actor, identity->name, *reason);
    if (const auto reason = mismatch(shared_.node, *seat, hello)) {
      turn_away(actor, identity->name, *reason);
      if (seat->entry.is_site() && !seat->actor) fail_job({pipeline::Status::bad_input, *reason});
      return;
    }
    if (seat->actor && seat->hello.process != hello.process)
      this->post(seat->actor,
                 messages::Dismissal{1, "another process has joined under this name; start each node once"});
    const bool is_first_visit = seat->presence == Member::Presence::waiting;
    seat->actor = actor;
    seat->restart_wanted = false;
    seat->join(std::move(hello));
    announce(*seat);
    if (closing_) return this->post(actor, messages::Dismissal{shared_.exit_status});
    this->post(actor, welcome());
    if (terms_) {
      this->post(actor, *terms_);
    } else if (last_job_ && is_first_visit) {
      // One site's refusal may have ended the job before the others were asked, and their stewards must agree too.
      this->post(actor, last_job_->first);
      this->post(actor, last_job_->second);
    }
    for (const auto& [ticket, request] : requests_)
      if (request.seat == seat) this->template post_packed<messages::Request>(actor, request.packed);
  }

  void on_answer(messages::Answer answer) {
    const auto found = requests_.find(answer.ticket);
    if (found == requests_.end() || found->second.seat->actor != this->template sender<caf::actor_addr>()) return;
    requests_.extract(found).mapped().answered(std::move(answer.reply));
  }

  void on_site_state(messages::SiteState state) {
    Seat* seat = seat_of(this->template sender<caf::actor_addr>());
    if (seat && std::exchange(seat->awaits_approval, state.awaits_approval) != state.awaits_approval) announce(*seat);
  }

  void on_tick(messages::Tick) {
    if (closing_ && now() > *closing_) shared_.node.finish(shared_.exit_status);
    if (auto revoked = this->network().follow_revocations(); revoked != revoked_) {
      revoked_ = std::move(revoked);
      tell_clients(welcome());
    }
    if (watch_.tick(now()) && !closing_) {
      for (Seat& seat : roster_) {
        // CAF may end a new proxy along with its forerunner. The client cannot tell, so it is made to dial again.
        if (!seat.actor && seat.lost_as && now() - seat.since > Seconds(1))
          this->network().disconnect(std::exchange(seat.lost_as, nullptr));
        // Without a connection, its down message is on the way.
        if (!seat.actor || !this->network().peer(seat.actor.address())) continue;
        if (watch_.too_long(this->network().silence(seat.actor.address())) != seat.ready()) continue;
        seat.become(seat.ready() ? Member::Presence::stalled : Member::Presence::ready);
        announce(seat);
      }
      review();
    }
    this->remind(watch_.interval(), messages::Tick{});
  }

  void on_command(messages::Command command) {
    Seat* seat = roster_.find(command.node);
    if (const auto why = refusal(command, shared_.node, seat, shared_.exit_status < 0, closing_.has_value()))
      return command.answered({false, {*why}});
    if (command.verb == Verb::logs) return fetch_log(std::move(command));
    if (command.verb == Verb::pause || command.verb == Verb::resume) {
      shared_.paused = command.verb == Verb::pause;
      shared_.events.add("pause", {{"paused", shared_.paused.load()}});
    }
    try {
      if (command.verb < Verb::restart || command.verb == Verb::set_k)
        steer_job(command);
      else if (seat)
        steer_client(command, *seat);
      else
        tell(shared_.supervisor.get(), messages::CrashChild{command.node.substr(command.node.find('/') + 1)});
    } catch (const InputError& error) {
      return command.answered({false, {error.what()}});
    }
    command.answered({true});
  }

 protected:
  using Seat = Roster::Seat;
  using Verb = messages::Command::Verb;

  struct OpenRequest {
    Seat* seat;
    std::shared_ptr<const io::Bytes> packed;
    bool essential;
    std::function<void(messages::Reply)> answered;
    Time asked = labelmesh::now();
  };

  /// Called when a client has come, gone or changed its state.
  virtual void roster_changed() {}

  /// Called at each tick at which absences can be judged.
  virtual void review() = 0;

  /// Carries out a command that concerns the job and not one client. An InputError refuses it.
  virtual void steer_job(const messages::Command& command) = 0;

  /// Ends the job, if one runs, with this status and error.
  virtual void fail_job(const pipeline::Summary& summary) = 0;

  Seat* seat_of(const caf::actor_addr& actor) {
    const auto found = std::ranges::find_if(roster_, [&](const Seat& seat) { return seat.actor == actor; });
    return found == roster_.end() ? nullptr : &*found;
  }

  template <class Message>
  void tell_clients(const Message& message) {
    for (const Seat& seat : roster_)
      if (seat.actor && !seat.is_own()) this->post(seat.actor, message);
  }

  /// Ends this process without dismissing anybody, so that those who were started by hand dial the next.
  void reload(const std::string& started_by) {
    shared_.exit_status = reloading;
    shared_.started_by = started_by;
    shared_.events.add("reload", {{"started_by", started_by}});
    closing_ = now() + Seconds(0.05);
    this->remind(Seconds(0.06), messages::Tick{});
  }

  bool is_closing() const { return closing_.has_value(); }

  void announce(const Seat& seat) {
    if (!seat.is_own()) shared_.events.add("node", seat.describe());
    roster_changed();
  }

  void dispatch(messages::Dispatch dispatch) {
    const OpenRequest request{roster_.find(dispatch.client), std::make_shared<io::Bytes>(io::pack(dispatch.request)),
                              dispatch.essential, std::move(dispatch.answered)};
    requests_.emplace(dispatch.request.ticket, request);
    if (request.seat->actor) this->template post_packed<messages::Request>(request.seat->actor, request.packed);
  }

  /// Asks the launcher, once, to replace the process of a client that has stalled.
  void restart_if_stalled(Seat& seat) {
    if (seat.presence == Member::Presence::stalled && !std::exchange(seat.restart_wanted, true))
      shared_.events.add("restart_wanted",
                         {{"node", seat.entry.name}, {"reason", "it has stalled, and the job needs it"}});
  }

  void record(const messages::JobEnded& ended) {
    record_end(shared_, ended, shared_.node.launch.restarts + shared_.actor_restarts + roster_.restarts(), began_);
    const messages::JobOutcome outcome{io::Json::parse(ended.summary).value("status", "")};
    if (terms_) last_job_.emplace(*terms_, outcome);
    terms_.reset();
    tell_clients(outcome);
  }

  void close() {
    if (closing_) return;
    closing_ = now() + Seconds(1);
    shared_.events.add("closing");
    const bool quiet = shared_.exit_status == 0 || !shared_.node.launch.run.empty();
    for (const Seat& seat : roster_)
      if (seat.actor && !seat.is_own())
        this->post(seat.actor, messages::Dismissal{shared_.exit_status,
                                                   quiet ? "" : "the job has failed; the server's log says why"});
    finish_once_alone();
  }

  ServerNode& shared_;
  const config::Cluster& cluster_;
  Roster roster_;
  std::map<std::uint64_t, OpenRequest> requests_;
  Time began_ = now();
  std::optional<messages::JobTerms> terms_;  ///< from the job's first request to its end

 private:
  std::optional<std::pair<messages::JobTerms, messages::JobOutcome>> last_job_;

  messages::Welcome welcome() const { return {shared_.node.launch.stay, revoked_}; }

  void turn_away(const messages::ClientActor& actor, const std::string& name, const std::string& reason) {
    spdlog::warn("turned {} away: {}", name, reason);
    this->post(actor, messages::Dismissal{2, reason});
    turned_away_ = now();
  }

  void heard_from(const caf::actor_addr& actor) override {
    if (Seat* seat = seat_of(actor)) seat->active = now();
  }

  std::uint64_t largest_message(const caf::actor_addr& actor) override {
    return seat_of(actor) ? shared_.largest_answer.load() : small_message;
  }

  void lost(const caf::actor_addr& actor) override {
    for (Seat& seat : roster_)
      if (proxy_of(seat.actor) == proxy_of(actor)) {
        seat.actor = nullptr;
        seat.lost_as = actor;
        seat.become(Member::Presence::down);
        if (!closing_) announce(seat);
      }
    if (closing_) finish_once_alone();
  }

  void finish_once_alone() {
    // Those who were turned away have yet to hear why.
    if (!roster_.any_client_ready() && now() - turned_away_ > Seconds(1)) shared_.node.finish(shared_.exit_status);
  }

  void fetch_log(messages::Command command) {
    if (command.node == config::server_name) return command.answered({true, recent_log()});
    const auto answered = [answered = std::move(command.answered)](messages::Reply reply) {
      auto* log = std::get_if<messages::LogLines>(&reply);
      answered({log != nullptr, log ? std::move(log->lines) : std::vector<std::string>()});
    };
    dispatch({command.node, {++shared_.counter, 0, messages::ShowLog{}}, false, answered});
  }

  void steer_client(const messages::Command& command, Seat& seat) {
    using Kind = messages::Order::Kind;
    if (command.verb == Verb::drain || command.verb == Verb::undrain) {
      seat.drained = command.verb == Verb::drain;
      seat.distrusted &= seat.drained;
      announce(seat);
    } else if (command.verb != Verb::restart) {
      this->post(seat.actor, messages::Order{command.verb == Verb::slow ? Kind::slow : Kind::crash, command.number});
    } else if (seat.ready()) {
      this->post(seat.actor, messages::Dismissal{gave_up});
    } else {
      shared_.events.add("restart_wanted", {{"node", seat.entry.name}, {"reason", "an operator asked for it"}});
    }
  }

  Watch watch_;
  std::vector<std::string> revoked_ = this->network().follow_revocations();
  Time turned_away_;
  std::optional<Time> closing_;  ///< the deadline for clients to leave
};

}  // namespace labelmesh::actors
