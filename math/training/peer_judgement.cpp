#include "math/training/peer.hpp"

/// What a peer concludes after each round: to back off, to rest, to wait for others, or to stop.
namespace labelmesh::math {
namespace {

constexpr std::int32_t most_back_offs = 60;

/// Averaging ends after this many rounds for each link of the diameter, squared, as its pace on a ring demands.
constexpr std::int64_t most_rest = 20;

/// The share of `wait` that a round takes while peers wait for an absent one.
constexpr double idle_pace = 0.05;

}  // namespace

void Peer::evaluate() { cost_value_ = cost_.evaluate(memory_.weights, gradient_); }

void Peer::post() {
  // Weights that lean towards the own rows flatter the cost, so what agreeing would change counts against it.
  const double objective =
      cost_value_ + std::abs(correction_) + options_.step.regulariser(memory_.weights) / board_.present();
  const Status status{.objective = objective,
                      .start = memory_.start_objective,
                      .damping = stepper_.state.damping,
                      .gap = gap_,
                      .round = static_cast<std::int32_t>(memory_.round),
                      .back_offs = static_cast<std::int16_t>(memory_.back_offs),
                      .settled = settled_,
                      .resting = resting_};
  if (!board_.post(self_, status)) return;
  // With other peers it is another objective.
  trend_ = {};
  settled_ = false;
}

void Peer::back_off(std::int32_t count) {
  memory_.back_offs = count;
  memory_.weights = safe_weights_;
  correction_ = 0;
  stepper_.back_off();
  for (auto& link : links_) link.account.close();
  trend_ = {};
  settled_ = false;
  gap_ = 1;
  evaluate();
}

void Peer::judge(double now) {
  post();
  const auto objective = board_.objective(memory_.back_offs);
  auto turn = objective && !resting_ ? trend_.add(*objective) : Trend::Turn::ordinary;
  if (!std::isfinite(status().objective) || !gradient_.allFinite() || trend_.is_far_above(status().objective))
    turn = Trend::Turn::diverging;
  if (turn == Trend::Turn::best) safe_weights_ = memory_.weights;
  if (turn == Trend::Turn::diverging) back_off(memory_.back_offs + 1);
  settled_ = settled_ || (trend_.is_flat(options_.tolerance * stepper_.pace()) && !stepper_.is_held_back());

  // Steps that some peer missed are made up, should it return.
  const bool whole = board_.absent().empty();
  if (!whole && !resting_) steps_to_make_up_ = std::min(steps_to_make_up_ + 1, options_.most_steps);
  const bool converged = settled_ && board_.all([](const Status& status) { return status.settled; });
  resting_ = converged || memory_.steps >= options_.most_steps + (whole ? steps_to_make_up_ : 0);
  rested_ = resting_ ? rested_ + 1 : 0;
  post();

  if (resting_ && !whole && in_grace()) {
    not_before_ = now + idle_pace * options_.wait;
    idle_seconds_ += not_before_ - began_at_;
  } else if (ending_.verdict == Verdict::none) {
    const bool agreed = board_.all([&](const Status& status) {
      return status.resting && status.gap < options_.agreement && status.back_offs == memory_.back_offs;
    });
    const bool overdue =
        double(rested_) * (1 - options_.link_loss) > double(most_rest * (diameter_ + 3) * (diameter_ + 3));
    if (memory_.back_offs >= most_back_offs)
      ending_ = {memory_.round + diameter_, Verdict::diverged};
    else if (agreed || overdue)
      ending_ = {memory_.round + diameter_, converged && agreed ? Verdict::converged : Verdict::out_of_rounds};
  }
  if (memory_.round >= ending_.round) stop();
}

void Peer::stop() {
  stopped_ = true;
  for (auto& link : links_) {
    link.owed = true;
    link.inbox.clear();
  }
}

}  // namespace labelmesh::math
