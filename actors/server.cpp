#include "actors/actor.hpp"
#include "actors/background.hpp"
#include "actors/server/job_run.hpp"
#include "actors/server/refusal.hpp"
#include "actors/supervisor.hpp"
#include "actors/watch.hpp"

namespace labelmesh::actors {
namespace {

using Presence = Member::Presence;
using Seat = Roster::Seat;
using Verb = messages::Command::Verb;

/// Knows who is in the cluster, carries the job's errands to them, and starts and ends the job.
class Server final : public Actor<messages::ServerActor> {
 public:
  Server(caf::actor_config& settings, ServerNode* shared)
      : Actor(settings, shared->network, "server"),
        shared_(*shared),
        cluster_(shared->node.cluster),
        watch_(cluster_.supervision.heartbeat_timeout),
        roster_(cluster_) {
    shared_.server.set(handle());
  }

  behavior_type make_behavior() override {
    if (shared_.exit_status < 0) start_job();
    for (const Seat& seat : roster_) announce(seat);
    on_tick({});
    return behave(remote(&Server::on_hello), remote(&Server::on_answer), here(&Server::on_dispatch),
                  here(&Server::on_withdraw), here(&Server::on_job_ended), here(&Server::on_distrust),
                  here(&Server::on_restarted), here(&Server::on_command), here(&Server::on_tick));
  }

  void on_exit() override {
    shared_.server.set({});
    if (crew_) crew_->stop();
    job_thread_.stop();
    for (Seat& seat : roster_) seat.actor = nullptr;
    Actor::on_exit();
  }

 private:
  struct OpenErrand {
    Seat* seat;
    std::shared_ptr<const io::Bytes> packed;
    bool essential;
    std::function<void(messages::Reply)> answered;
  };

  // -- Membership

  void on_hello(messages::Hello hello) {
    const auto actor = sender<messages::ClientActor>();
    const auto identity = network().peer(actor.address());
    Seat* seat = identity ? roster_.find(identity->name) : nullptr;
    if (!seat) return;
    if (const auto reason = objection(shared_.node, *seat, hello)) {
      spdlog::warn("turned {} away: {}", identity->name, *reason);
      return post(actor, messages::Dismissal{2, *reason});
    }
    if (seat->actor && seat->hello.process != hello.process)
      post(seat->actor, messages::Dismissal{1, "another process has joined under this name; start each node once"});
    seat->actor = actor;
    seat->restart_wanted = false;
    seat->join(std::move(hello));
    announce(*seat);
    if (closing_) return post(actor, messages::Dismissal{shared_.exit_status});
    for (const auto& [ticket, errand] : errands_)
      if (errand.seat == seat) post_packed<messages::Errand>(actor, errand.packed);
  }

  void lost(const caf::actor_addr& actor) override {
    for (Seat& seat : roster_)
      if (seat.actor == actor) {
        seat.actor = nullptr;
        seat.become(Presence::down);
        if (!closing_) announce(seat);
      }
    if (closing_) finish_once_alone();
  }

  void on_distrust(const messages::Distrust& distrust) {
    Seat* seat = roster_.find(distrust.client);
    if (!seat || seat->is_own() || std::exchange(seat->distrusted, true)) return;
    announce(*seat);
  }

  void on_restarted(messages::Restarted) {
    publish_colleagues();
    if (crew_) crew_->repeat();
  }

  void announce(const Seat& seat) {
    if (!seat.is_own()) shared_.events.add("node", seat.describe());
    publish_colleagues();
  }

  void publish_colleagues() {
    tell(shared_.encoder.get(), roster_.colleagues());
    if (crew_) crew_->set_searchers(roster_.searchers(), roster_.complete());
  }

  void on_tick(messages::Tick) {
    if (closing_ && now() > *closing_) shared_.node.finish(shared_.exit_status);
    if (watch_.tick(now())) {
      for (Seat& seat : roster_)
        if (seat.actor && watch_.too_long(network().silence(seat.actor.address())) == seat.ready()) {
          seat.become(seat.ready() ? Presence::stalled : Presence::ready);
          announce(seat);
        }
      chase_absent_sites();
    }
    remind(watch_.interval(), messages::Tick{});
  }

  void chase_absent_sites() {
    for (const auto& [ticket, errand] : errands_) {
      Seat& seat = *errand.seat;
      if (!errand.essential || seat.ready()) continue;
      if (seat.presence == Presence::stalled && !std::exchange(seat.restart_wanted, true))
        shared_.events.add("restart_wanted",
                           {{"node", seat.entry.name}, {"reason", "it has stalled, and the job needs it"}});
      if (const auto reason = roster_.overdue(seat, began_))
        return on_job_ended(failed_job(job_, 1, "site missing", *reason));
    }
  }

  // -- Errands

  void on_dispatch(messages::Dispatch dispatch) {
    const OpenErrand errand{roster_.find(dispatch.client), std::make_shared<io::Bytes>(io::pack(dispatch.errand)),
                            dispatch.essential, std::move(dispatch.answered)};
    if (errand.essential && !crew_) return;
    errands_.emplace(dispatch.errand.ticket, errand);
    if (errand.seat->actor) post_packed<messages::Errand>(errand.seat->actor, errand.packed);
  }

  void on_withdraw(messages::Withdraw withdraw) { errands_.erase(withdraw.ticket); }

  void on_answer(messages::Answer answer) {
    const auto found = errands_.find(answer.ticket);
    if (found == errands_.end() || found->second.seat->actor != sender<caf::actor_addr>()) return;
    errands_.extract(found).mapped().answered(std::move(answer.reply));
  }

  // -- The job

  void start_job() {
    job_ = ++shared_.counter;
    began_ = now();
    shared_.exit_status = -1;
    shared_.events.add("start", {{"paused", shared_.paused.load()}});
    crew_ = std::make_shared<ClusterCrew>(shared_);
    publish_colleagues();
    job_thread_.run([&shared = shared_, crew = crew_, job = job_] {
      auto ended = run_on_cluster(shared, *crew, job);
      tell(shared.server.get(), std::move(ended));
    });
  }

  void on_job_ended(const messages::JobEnded& ended) {
    if (ended.job != job_ || !crew_) return;
    std::exchange(crew_, nullptr)->stop();
    errands_.clear();
    record_end(shared_, ended, shared_.node.launch.restarts + shared_.actor_restarts + roster_.restarts(), began_);
    // The job's thread may be about to save one more.
    if (!may_resume(ended)) job_thread_.run([&shared = shared_] { drop_checkpoints(shared); });
    if (!shared_.node.launch.stay) close();
  }

  void close() {
    if (closing_) return;
    closing_ = now() + Seconds(1);
    shared_.events.add("closing");
    const bool quiet = shared_.exit_status == 0 || !shared_.node.launch.run.empty();
    for (const Seat& seat : roster_)
      if (seat.actor && !seat.is_own())
        post(seat.actor,
             messages::Dismissal{shared_.exit_status, quiet ? "" : "the job has failed; the server's log says why"});
    finish_once_alone();
  }

  void finish_once_alone() {
    if (!roster_.any_client_ready()) shared_.node.finish(shared_.exit_status);
  }

  // -- Operators' commands

  void on_command(messages::Command command) {
    Seat* seat = roster_.find(command.node);
    if (const auto why = refusal(command, cluster_, seat, crew_ != nullptr, closing_.has_value()))
      return command.answered({false, {*why}});
    if (command.verb == Verb::logs) return fetch_log(std::move(command));
    if (command.verb < Verb::restart) {
      steer_job(command);
    } else if (command.verb == Verb::set_k) {
      tell(shared_.encoder.get(),
           messages::SetK{command.number >= 1 ? std::optional<std::int64_t>(command.number) : std::nullopt});
    } else if (seat) {
      steer_client(command, *seat);
    } else {
      tell(shared_.supervisor.get(), messages::CrashChild{command.node.substr(command.node.find('/') + 1)});
    }
    command.answered({true});
  }

  void fetch_log(messages::Command command) {
    const auto answered = [answered = std::move(command.answered)](messages::Reply reply) {
      auto* log = std::get_if<messages::LogLines>(&reply);
      answered({log != nullptr, log ? std::move(log->lines) : std::vector<std::string>()});
    };
    on_dispatch({command.node, {++shared_.counter, 0, messages::ShowLog{}}, false, answered});
  }

  void steer_job(const messages::Command& command) {
    if (command.verb == Verb::stop) {
      on_job_ended(failed_job(job_, command.number == 2 ? 2 : 1, "stopped", command.node));
      close();
    } else if (command.verb == Verb::start) {
      shared_.output.begin(shared_.events, false);
      start_job();
      for (const Seat& seat : roster_) announce(seat);
    } else if (command.verb == Verb::abort) {
      on_job_ended(failed_job(job_, 1, "aborted", "an operator aborted the job"));
    } else {
      shared_.paused = command.verb == Verb::pause;
      shared_.events.add("pause", {{"paused", shared_.paused.load()}});
      if (crew_) crew_->wake();
    }
  }

  void steer_client(const messages::Command& command, Seat& seat) {
    using Kind = messages::Order::Kind;
    if (command.verb == Verb::drain || command.verb == Verb::undrain) {
      seat.drained = command.verb == Verb::drain;
      seat.distrusted &= seat.drained;
      announce(seat);
    } else if (command.verb != Verb::restart) {
      post(seat.actor, messages::Order{command.verb == Verb::slow ? Kind::slow : Kind::crash, command.number});
    } else if (seat.ready()) {
      post(seat.actor, messages::Dismissal{gave_up});
    } else {
      shared_.events.add("restart_wanted", {{"node", seat.entry.name}, {"reason", "an operator asked for it"}});
    }
  }

  ServerNode& shared_;
  const config::Cluster& cluster_;
  Watch watch_;
  Roster roster_;
  std::map<std::uint64_t, OpenErrand> errands_;
  std::uint64_t job_ = 0;
  Time began_;
  std::shared_ptr<ClusterCrew> crew_;  ///< while a job runs
  std::optional<Time> closing_;        ///< the deadline for clients to leave
  Background job_thread_;
};

}  // namespace

messages::ServerActor spawn_server(ServerNode& shared) { return shared.network.system().spawn<Server>(&shared); }

}  // namespace labelmesh::actors
