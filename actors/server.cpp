#include "actors/background.hpp"
#include "actors/server/host.hpp"
#include "pipeline/job.hpp"
#include "pipeline/site/gatekeeper.hpp"

namespace labelmesh::actors {
namespace {

std::vector<config::Client> with_own_worker(std::vector<config::Client> clients) {
  clients.push_back({.name = std::string(config::server_name)});
  return clients;
}

/// Starts and ends the job, carries its requests to the clients, and tells the encoder who can take work.
class Server final : public Host<messages::ServerActor> {
 public:
  Server(caf::actor_config& settings, ServerNode* shared)
      : Host(settings, *shared, "server", with_own_worker(shared->node.cluster.clients)) {}

  behavior_type make_behavior() override {
    if (shared_.exit_status < 0) start_job();
    for (const Seat& seat : roster_) announce(seat);
    on_tick({});
    return behave(remote(&Server::on_hello), remote(&Server::on_answer), remote(&Server::on_site_state),
                  remote(&Server::on_job_wanted), here(&Server::on_dispatch), here(&Server::on_withdraw),
                  here(&Server::on_job_ended), here(&Server::on_distrust), here(&Server::on_restarted),
                  here(&Server::on_command), here(&Server::on_tick));
  }

  void on_exit() override {
    Host::on_exit();
    if (executor_) executor_->stop();
    job_thread_.stop();
  }

 private:
  void on_dispatch(messages::Dispatch request) {
    if (!executor_) return;
    // Not before, so that a job that was held back gets the files as they are now.
    if (!terms_)
      tell_clients(terms_.emplace(
          pipeline::terms_of(cluster_, job_names.at(std::size_t(shared_.node.launch.job)), shared_.started_by)));
    dispatch(std::move(request));
  }

  void on_job_wanted(messages::JobWanted) {
    const Seat* seat = seat_of(sender<caf::actor_addr>());
    if (seat && seat->entry.is_site() && shared_.node.launch.stay)
      wanted_by_ = "the review page of " + seat->entry.name;
    start_wanted_job();
  }

  void start_wanted_job() {
    if (wanted_by_.empty() || executor_ || is_closing()) return;
    try {
      start_next_job(std::exchange(wanted_by_, {}));
    } catch (const InputError& error) {
      spdlog::error("cannot start the job that a site has asked for: {}", error.what());
    }
  }

  /// Throws an InputError if the cluster file has been spoilt.
  void start_next_job(const std::string& started_by) {
    const config::Cluster today = config::load_cluster(cluster_.file);
    pipeline::check_job(today);
    shared_.output.begin(shared_.events, false);
    if (today.settings != cluster_.settings) {
      shared_.events.add("start", {{"paused", shared_.paused.load()}});
      return reload(started_by);
    }
    shared_.started_by = started_by;
    shared_.traffic_before = network().traffic();
    start_job();
    for (const Seat& seat : roster_) announce(seat);
  }

  void on_withdraw(messages::Withdraw withdraw) { requests_.erase(withdraw.ticket); }

  void on_distrust(const messages::Distrust& distrust) {
    Seat* seat = roster_.find(distrust.client);
    if (seat && !seat->is_own() && !std::exchange(seat->distrusted, true)) announce(*seat);
  }

  void on_restarted(messages::Restarted) {
    roster_changed();
    if (executor_) executor_->repeat();
  }

  void roster_changed() override {
    tell(shared_.encoder.get(), roster_.colleagues());
    if (executor_) executor_->set_searchers(roster_.searchers(), roster_.complete());
  }

  void review() override {
    for (const auto& [ticket, request] : requests_) {
      if (!request.essential) continue;
      restart_if_stalled(*request.seat);
      auto reason = roster_.overdue(*request.seat, began_);
      if (!reason) reason = roster_.blocked(*request.seat, request.asked);
      if (reason) return fail_job({pipeline::Status::site_missing, *reason});
    }
    start_wanted_job();
  }

  void fail_job(const pipeline::Summary& summary) override { on_job_ended(end_of(job_, summary)); }

  void start_job() {
    job_ = ++shared_.counter;
    began_ = now();
    shared_.exit_status = -1;
    shared_.events.add("start", {{"paused", shared_.paused.load()}});
    executor_ = std::make_shared<ClusterExecutor>(shared_);
    roster_changed();
    job_thread_.run([&shared = shared_, executor = executor_, job = job_] {
      auto ended = run_on_cluster(shared, *executor, job);
      tell(shared.server.get(), std::move(ended));
    });
  }

  void on_job_ended(const messages::JobEnded& ended) {
    if (ended.job != job_ || !executor_) return;
    std::exchange(executor_, nullptr)->stop();
    requests_.clear();
    record(ended);
    // The job's thread may be about to save one more.
    if (!may_resume(ended)) job_thread_.run([&shared = shared_] { drop_checkpoints(shared); });
    if (!shared_.node.launch.stay) close();
  }

  void steer_job(const messages::Command& command) override {
    if (command.verb == Verb::stop && command.number == messages::Command::job_only) {
      fail_job({pipeline::Status::site_missing, command.node});
    } else if (command.verb == Verb::stop) {
      messages::JobEnded ended = end_of(job_, {pipeline::Status::stopped, command.node});
      if (command.number == 2) ended.exit_status = 2;
      on_job_ended(ended);
      close();
    } else if (command.verb == Verb::start) {
      start_next_job(command.by);
    } else if (command.verb == Verb::abort) {
      wanted_by_.clear();
      fail_job({pipeline::Status::aborted, "an operator aborted the job"});
    } else if (command.verb == Verb::set_k) {
      tell(shared_.encoder.get(),
           messages::SetK{command.number >= 1 ? std::optional<std::int64_t>(command.number) : std::nullopt});
    } else if (executor_) {
      executor_->wake();
    }
  }

  std::uint64_t job_ = 0;
  std::string wanted_by_;                      ///< who has asked for a job while one ran
  std::shared_ptr<ClusterExecutor> executor_;  ///< while a job runs
  Background job_thread_;
};

}  // namespace

messages::ServerActor spawn_server(ServerNode& shared) { return shared.network.system().spawn<Server>(&shared); }

}  // namespace labelmesh::actors
