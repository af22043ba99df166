#pragma once

#include <set>

#include "io/checkpoints.hpp"
#include "io/trust/kit.hpp"
#include "io/trust/site_key.hpp"
#include "pipeline/training/flood.hpp"
#include "pipeline/training/training_plan.hpp"

namespace labelmesh::pipeline {

/// A site's TrainingTotals as they travel, sealed under the site key.
struct MaskedTotals {
  io::MaskedSum columns;
  io::MaskedSum targets;
};

/// One site's whole part in training, as a state machine: it agrees with the others on columns, classes and scaling,
/// goes through its plan's phases, calibrates the model and writes it. It is given messages and the time, in seconds.
class Trainee {
 public:
  using Message = std::variant<messages::Notes, messages::MaskSeed, messages::TrainingShare>;

  /// Notes on `ready`, `ready` + 1, ... say that a peer has prepared that phase. One on `results` holds a sealed
  /// io::MaskedSum. None is sent on `results_made`, where a peer waits for the seeds of its masks.
  enum Topic : std::uint8_t { introductions, totals, announcements, ready, results_made = 64, results, given_up };

  /// What it has to say.
  struct Output {
    std::vector<std::pair<int, Message>> letters;  ///< each with the neighbour that it is for
    messages::TrainingProgress progress;
    std::optional<messages::TrainingOutcome> outcome;
  };

  Trainee(const config::Cluster& cluster, std::string name, const io::Kit& kit, SourceLoader load = nullptr);

  void connect(int neighbour);
  void disconnect(int neighbour);
  void receive(int neighbour, Message message, double now);

  /// Does the next piece of work, and says whether there was one. A failure becomes the outcome.
  bool advance(double now);
  double wake_time() const;
  Output take_output() { return std::exchange(output_, {}); }

  /// The run as a whole has succeeded: a model that was set aside, as a peer was absent, takes its place after all.
  void accept_model() const;

 private:
  struct Stage {
    TrainingPlan::Phase phase;
    std::unique_ptr<math::Peer> peer;  ///< once all peers are ready
  };

  /// What the last phase of training has left, while it is being validated.
  struct Trained {
    messages::TrainingOutcome outcome;
    io::Model model;
    double fraction_scored = 1;
    MatrixD results;
  };

  bool work_or_fail(double now);
  bool work(double now);
  /// When the present wait, for a round or for notes, ends.
  double deadline() const;
  bool is_in_phase() const;
  /// The peers that this one waits for, before it can go on to the next topic.
  std::vector<int> awaited() const;
  void go_on(double now);
  void meet();
  void publish_totals();
  void settle();
  void prepare_phase();
  void begin_phase(double now);
  void after_round(double now);
  void end_training();
  void conclude();

  void begin_validation();
  void score_folds();
  void hold_results(MatrixD own);
  void calibrate();
  void give_up(std::string_view reason);

  void publish_results();
  MatrixD sum_of_results() const;
  io::Bytes opened_note(int topic, int peer) const;
  void publish(int topic, io::Bytes content);
  void send_notes(int neighbour);
  bool has_notes_to_send() const;
  messages::MaskSeed seed_for(int neighbour) const;
  std::filesystem::path folder() const { return cluster_.job.output / name_; }
  io::Checkpoints checkpoints() const { return {folder() / ".training", identity_}; }
  std::vector<std::string> names_of(const std::vector<int>& peers) const;

  const config::Cluster& cluster_;
  std::string name_;
  const io::Kit& kit_;
  SourceLoader load_;
  int self_;
  math::Topology topology_;
  std::set<int> connected_;
  Flood flood_;
  double notes_due_ = 0;
  int topic_ = -1;  ///< the latest that this peer has spoken on
  double waiting_since_ = 0;
  std::uint64_t identity_ = 0;  ///< of all sites' data and the settings; 0 until they have met
  TrainingTotals own_totals_;
  std::uint64_t mask_context_ = 0;  ///< of the own totals, and of all that any site's totals follow from
  std::map<int, messages::MaskSeed> seeds_;
  std::optional<TrainingSet> training_set_;
  std::unique_ptr<TrainingPlan> plan_;
  std::vector<Stage> stages_;
  std::optional<Trained> trained_;
  std::map<std::pair<int, int>, math::PeerShare> early_;  ///< by phase and neighbour
  std::int64_t reported_step_ = 0;
  std::int64_t own_steps_ = 0;
  double next_checkpoint_ = 0;
  bool ended_ = false;
  Output output_;
};

}  // namespace labelmesh::pipeline
