#pragma once

#include <deque>

#include "io/clock.hpp"
#include "io/events.hpp"
#include "messages/training.hpp"

namespace labelmesh::actors {

/// Makes the events and the summary of training from what the peers report.
class Chronicle {
 public:
  Chronicle(const config::Cluster& cluster, io::EventLog& events);

  void add(int peer, const messages::TrainingProgress& progress);
  void add(int peer, messages::TrainingOutcome outcome);

  /// Writes the event of each round that all peers have reported, leaving out those that have fallen silent.
  void write_rounds();

  const std::optional<messages::TrainingOutcome>& outcome(int peer) const { return peers_[peer].outcome; }

  /// Ends the last stage, and returns the exit status and the summary.
  std::pair<int, io::Json> conclude();

 private:
  struct Reporter {
    std::deque<messages::StepReport> waiting;
    messages::StepReport latest;  ///< of those written
    Time heard = now();
    std::optional<messages::TrainingOutcome> outcome;
  };

  void write_round(const messages::StepReport& round);
  void enter_stage(const std::string& name);

  const config::Cluster& cluster_;
  std::vector<std::string> names_;
  io::EventLog& events_;
  std::vector<Reporter> peers_;
  std::pair<int, std::int64_t> written_{0, 0};  ///< the phase and the step
  io::Json last_round_ = io::Json::object();
  std::string stage_;
  Time stage_began_;
  Time progress_shown_ = now();
  io::Json seconds_ = io::Json::object();
};

}  // namespace labelmesh::actors
