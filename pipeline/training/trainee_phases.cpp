#include <spdlog/spdlog.h>

#include "io/clock.hpp"
#include "pipeline/training/trainee.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr auto model_name = "model.json";

/// A model that may be poor goes here, if it would replace an earlier one.
constexpr auto doubtful_model_name = "model.unfinished.json";

}  // namespace

void Trainee::prepare_phase() {
  const auto phase = static_cast<int>(stages_.size());
  const Vector result = stages_.empty() ? Vector() : stages_.back().peer->memory().weights;
  stages_.push_back({plan_->prepare(phase, flood_.read<io::Bytes>(announcements), result)});
  publish(ready + phase, {});
}

void Trainee::begin_phase(double now) {
  const int phase = static_cast<int>(stages_.size()) - 1;
  auto& [task, peer] = stages_.back();
  auto memory = checkpoints().load<math::Peer::Memory>(std::to_string(phase)).value_or(math::Peer::Memory{task.start});
  if (memory.steps > 0) spdlog::info("resuming from the checkpoint of round {}", memory.steps);
  reported_step_ = output_.progress.resumed_at = memory.steps;
  own_steps_ = memory.steps;
  peer = std::make_unique<math::Peer>(*task.cost, topology_, self_, task.options, std::move(memory), now);
  for (const int neighbour : connected_) {
    peer->connect(neighbour);
    if (auto early = early_.extract({phase, neighbour})) peer->receive(neighbour, std::move(early.mapped()), now);
  }
}

void Trainee::after_round(double now) {
  const int phase = static_cast<int>(stages_.size()) - 1;
  const math::Peer& peer = *stages_.back().peer;
  const math::Peer::Memory& memory = peer.memory();
  const bool is_last = phase + 1 == plan_->phases();
  if (peer.verdict() != math::Verdict::none && trained_) return score_folds();
  if (peer.verdict() != math::Verdict::none)
    return is_last || peer.verdict() == math::Verdict::diverged ? end_training() : prepare_phase();
  if (memory.steps <= reported_step_) return;

  own_steps_ += peer.is_in_round() ? 0 : 1;
  reported_step_ = memory.steps;
  const double error =
      is_last && training_set_->has_test() ? training_set_->test_error(plan_->predictor(memory.weights, 0)) : -1;
  output_.progress.steps.push_back(
      {phase, memory.steps, peer.status().objective, peer.status().gap, error, memory.back_offs});
  if (now < next_checkpoint_) return;
  const Time began = labelmesh::now();
  checkpoints().save(std::to_string(phase), memory);
  // As often as costs no more than a fiftieth of the time.
  next_checkpoint_ =
      now + std::min(std::max(0.1, 50 * seconds_since(began)), cluster_.supervision.checkpoint_interval.count());
}

void Trainee::end_training() {
  const math::Peer& peer = *stages_.back().peer;
  const math::Peer::Memory& memory = peer.memory();
  messages::TrainingOutcome outcome{.status = "converged",
                                    .rows = training_set_->subjects(),
                                    .steps = memory.steps,
                                    .own_steps = own_steps_,
                                    .weights = memory.weights.size(),
                                    .absent = names_of(peer.board().absent())};
  const auto fail = [&](const char* status, std::string reason) {
    outcome.exit_status = 1;
    outcome.status = status;
    outcome.reason = std::move(reason);
  };
  io::Model model = training_set_->blank_model();
  if (peer.verdict() == math::Verdict::diverged || !memory.weights.allFinite()) {
    fail("diverged",
         "training diverged however short its steps, so no model was written; correct extreme values in the sites' "
         "files");
  } else {
    if (peer.verdict() == math::Verdict::out_of_rounds)
      fail("round limit", fmt::format("training had not converged after {} rounds; raise train.rounds", memory.steps));
    if (2 * peer.board().present() <= topology_.peers())
      fail("incomplete", fmt::format("{} was cut off from {}; train again when all can be reached", name_,
                                     fmt::join(outcome.absent, ", ")));
    const auto objective = peer.board().objective(memory.back_offs);
    model.predictor = plan_->predictor(memory.weights, objective ? objective->now : INFINITY);
    model.predictor.class_shares = training_set_->blank_model().predictor.class_shares;
    const bool doubtful = outcome.exit_status != 0 || !outcome.absent.empty();
    outcome.model_file = doubtful && exists(folder() / model_name) ? doubtful_model_name : model_name;
  }
  const bool whole = outcome.exit_status == 0 && outcome.absent.empty();
  trained_ = {std::move(outcome), std::move(model)};
  whole ? begin_validation() : give_up("training has not converged with all sites");
}

void Trainee::conclude() {
  ended_ = true;
  if (const std::string& file = trained_->outcome.model_file; !file.empty()) {
    remove(folder() / doubtful_model_name);
    io::save_model(folder() / file, trained_->model);
  }
  remove_all(folder() / ".training");
  output_.outcome = std::move(trained_->outcome);
}

void Trainee::accept_model() const {
  std::error_code none_set_aside;
  rename(folder() / doubtful_model_name, folder() / model_name, none_set_aside);
}

}  // namespace labelmesh::pipeline
