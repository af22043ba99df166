#include "actors/server/host.hpp"
#include "actors/training/chronicle.hpp"
#include "actors/training/training_actors.hpp"
#include "io/output_folder.hpp"
#include "pipeline/training/setup.hpp"

namespace labelmesh::actors {
namespace {

std::vector<config::Client> only_sites(std::vector<config::Client> clients) {
  std::erase_if(clients, [](const config::Client& client) { return !client.is_site(); });
  return clients;
}

/// Tells peers where their neighbours listen, and writes down what they report. Training goes on without it.
class Watcher final : public Host<messages::WatcherActor> {
 public:
  Watcher(caf::actor_config& settings, ServerNode* shared)
      : Host(settings, *shared, "watcher", only_sites(shared->node.cluster.clients)) {
    directory_.addresses.resize(cluster_.site_names().size());
  }

  behavior_type make_behavior() override {
    shared_.events.add("start", {{"paused", shared_.paused.load()}, {"job", "train"}});
    chronicle_.emplace(cluster_, shared_.events);
    for (const Seat& seat : roster_) announce(seat);
    on_tick({});
    return behave(remote(&Watcher::on_hello), remote(&Watcher::on_whereabouts), remote(&Watcher::on_answer),
                  remote(&Watcher::on_progress), remote(&Watcher::on_outcome), remote(&Watcher::on_site_state),
                  here(&Watcher::on_command), here(&Watcher::on_tick));
  }

 private:
  /// The number of the peer that sent the current message, if it has been admitted and training still runs.
  std::optional<int> reporter() {
    const auto seat = std::ranges::find(roster_, sender<messages::ClientActor>(), &Seat::actor);
    if (seat == roster_.end() || shared_.exit_status >= 0) return std::nullopt;
    return int(seat - roster_.begin());
  }

  void on_whereabouts(messages::Whereabouts whereabouts) {
    const auto peer = reporter();
    if (peer) directory_.addresses[*peer] = std::move(whereabouts.address);
    publish_directory(peer);
  }

  /// News of one peer goes only to it and its neighbours.
  void publish_directory(std::optional<int> about = std::nullopt) {
    directory_.paused = shared_.paused || waits_for_approval_;
    const auto is_concerned = [&](int peer) {
      return !about || peer == about || std::ranges::count(topology_.neighbours(*about), peer) > 0;
    };
    for (int peer = 0; const Seat& seat : roster_)
      if (is_concerned(peer++) && seat.actor) post(caf::actor_cast<messages::PeerActor>(seat.actor), directory_);
  }

  /// The other peers would give up on one that waits for its steward.
  void roster_changed() override {
    const bool waits =
        std::ranges::any_of(roster_, [](const Seat& seat) { return seat.ready() && seat.awaits_approval; });
    if (std::exchange(waits_for_approval_, waits) != waits) publish_directory();
  }

  void fail_job(const pipeline::Summary& summary) override {
    end({{exit_status(summary.status), "bad input", summary.error}});
  }

  void on_progress(const messages::TrainingProgress& progress) {
    if (const auto peer = reporter()) chronicle_->add(*peer, progress);
  }

  void on_outcome(messages::TrainingOutcome outcome) {
    const auto peer = reporter();
    if (!peer) return;
    const bool fatal = outcome.exit_status != 0 && outcome.weights == 0;
    chronicle_->add(*peer, std::move(outcome));
    if (fatal || is_over()) end();
  }

  /// Whether every peer has either finished, or is not to be expected any more.
  bool is_over() {
    bool any_finished = false;
    Seconds least_absence = Seconds::max();
    int peer = 0;
    for (const Seat& seat : roster_) {
      if (chronicle_->outcome(peer++))
        any_finished = true;
      else
        least_absence = std::min(least_absence, seat.ready() ? Seconds(0) : now() - seat.since);
    }
    return least_absence > (any_finished ? 2 * cluster_.supervision.heartbeat_timeout : cluster_.supervision.patience);
  }

  void review() override {
    for (Seat& seat : roster_) restart_if_stalled(seat);
    if (shared_.exit_status >= 0) return;
    chronicle_->write_rounds();
    if (is_over()) end();
  }

  void steer_job(const messages::Command& command) override {
    if (command.verb == Verb::stop)
      end({{command.number == 2 ? 2 : 1, "stopped", command.node}});
    else if (command.verb == Verb::abort)
      end({{1, "aborted", "an operator aborted the job"}});
    else
      publish_directory();
  }

  /// `instead` overrules what the peers have reported.
  void end(std::optional<messages::TrainingOutcome> instead = std::nullopt) {
    if (shared_.exit_status < 0) {
      auto [status, summary] = chronicle_->conclude();
      if (instead) summary.update({{"status", instead->status}, {"error", instead->reason}});
      record({0, instead ? instead->exit_status : status, io::to_text(summary)});
    }
    close();
  }

  math::Topology topology_ = pipeline::training_topology(cluster_);
  messages::Directory directory_;
  bool waits_for_approval_ = false;
  std::optional<Chronicle> chronicle_;
};

}  // namespace

messages::WatcherActor spawn_watcher(ServerNode& shared) { return shared.network.system().spawn<Watcher>(&shared); }

void keep_labelling_results(const std::filesystem::path& output) {
  const auto summary = io::summary_of_results(output);
  if (!summary || summary->value("job", "") == "train") return;
  for (const auto* name : {"summary.json", "events.jsonl", "report.html"})
    if (exists(output / name)) io::write_file(output / "labelling" / name, io::read_file(output / name));
}

}  // namespace labelmesh::actors
