#pragma once

#include <utility>

#include "math/training/link.hpp"
#include "math/training/stepper.hpp"
#include "math/training/topology.hpp"

namespace labelmesh::math {

struct PeerOptions {
  StepOptions step;
  std::int64_t most_steps = 300;
  double tolerance = 1e-2;   ///< converged: the objective moved by less than this share over 20 rounds
  double agreement = 1e-4;   ///< agreed: neighbours' weights differ by less than this share
  std::vector<double> rows;  ///< of each peer; empty if they have equally many
  double link_loss = 0;      ///< the chance that a link is away in a round
  std::uint64_t seed = 1;
  double wait = 0.25;  ///< seconds that a round waits for a neighbour, beyond twice its usual length
  double grace = 5;    ///< seconds, in all, that the end waits for absent peers
};

/// One peer's side of training: a state machine that is given messages and the time, and leaves messages to send.
///
/// In each round it steps, shares the result, and averages with the neighbours' shares of that round. It goes on
/// without a neighbour that is late or gone; one that finds itself left behind jumps to the others' round and
/// weights. Once the objective stands still or the steps are used up, peers only average until they agree.
class Peer {
 public:
  /// What a restarted peer resumes from. Its accounts start empty, as its neighbours have closed theirs.
  struct Memory {
    Vector weights;
    std::int64_t round = 0;
    std::int64_t steps = 0;
    std::int32_t back_offs = 0;
    Stepper::State stepper;
    double start_objective = 0;
  };

  struct Outgoing {
    int to;
    PeerShare share;
  };

  Peer(Cost& cost, const Topology& topology, int self, const PeerOptions& options, Memory start, double now);

  void connect(int neighbour);
  void disconnect(int neighbour);
  void receive(int neighbour, PeerShare share, double now);

  /// Begins or ends a round if it can, and says whether it did. All heavy work happens here.
  bool advance(double now);
  /// When to call advance again, if nothing arrives before.
  double wake_time() const;
  std::vector<Outgoing> take_outbox() { return std::exchange(outbox_, {}); }

  const Memory& memory() const { return memory_; }
  bool is_in_round() const { return in_round_; }
  /// y. Between rounds, the peers' trackers sum to their gradients.
  Vector tracker() const;
  const Board& board() const { return board_; }
  const Status& status() const { return board_.statuses()[self_]; }
  /// None until the peer has stopped.
  Verdict verdict() const { return stopped_ ? ending_.verdict : Verdict::none; }

 private:
  void begin_round(double now);
  bool may_end_round(double now);
  void end_round(double now);
  bool catch_up(double now);

  void evaluate();
  void judge(double now);
  void back_off(std::int32_t count);
  void stop();

  void send(Link& link, double now);
  void post();
  Link& link_to(int neighbour);
  bool is_away(const Link& link) const;
  bool tracks() const { return options_.step.rule != StepOptions::Rule::dgd; }
  double wait() const { return options_.wait + 2 * usual_round_; }
  bool in_grace() const { return idle_seconds_ < options_.grace; }

  Cost& cost_;
  int self_;
  PeerOptions options_;
  int diameter_;
  std::vector<Link> links_;
  Board board_;
  Trend trend_;
  Stepper stepper_;
  Memory memory_;
  Vector safe_weights_;  ///< from the round with the least objective
  Vector gradient_;
  Vector proposal_;  ///< z
  double cost_value_ = 0;
  double correction_ = 0;  ///< to first order, what the cost would change by if neighbours met halfway
  float gap_ = 1;
  bool settled_ = false;
  bool resting_ = false;
  bool in_round_ = false;
  bool stopped_ = false;
  Ending ending_;
  std::int64_t steps_to_make_up_ = 0;
  std::int64_t rested_ = 0;
  double began_at_;
  double knocked_at_ = 0;
  double usual_round_ = 0;  ///< seconds
  double not_before_ = 0;
  double idle_seconds_ = 0;
  std::vector<Outgoing> outbox_;
};

}  // namespace labelmesh::math
