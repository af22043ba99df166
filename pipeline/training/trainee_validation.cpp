#include <spdlog/spdlog.h>

#include "pipeline/training/trainee.hpp"

/// What follows the training itself: cross-validation, and calibration from totals over all sites. It needs every peer,
/// but the model does not need it. So a peer that cannot go on says so, and all write the model as it is.
namespace labelmesh::pipeline {
namespace {

using Basis = messages::Validation::Basis;

/// More rows would tell little more.
constexpr double most_rows_scored = 10'000;

}  // namespace

void Trainee::begin_validation() {
  Index given = 0;
  Index propagated = 0;
  Index scorable = 0;
  for (const Introduction& site : training_set_->sites()) {
    given += site.rows.given;
    propagated += site.rows.propagated;
    if (site.rows.given >= cluster_.privacy.min_group) scorable += site.rows.given;
  }
  // Propagated labels carry every given one, so the folds learn without them. They then speak for the model only if
  // it has learnt mostly from given labels too.
  const bool mostly_given = 2 * double(given) >= training_set_->label_weight();
  if (!mostly_given || scorable < math::fewest_validation_rows || !plan_->has_folds()) {
    if (propagated == 0 || trained_->model.classes.empty()) return conclude();
    return hold_results(training_set_->score_on_propagated(
        trained_->model, std::min(1.0, most_rows_scored / training_set_->label_weight())));
  }

  const int count = math::folds_needed(scorable);
  trained_->fraction_scored = std::min(1.0, most_rows_scored * math::folds / count / double(scorable));
  checkpoints().save(std::to_string(plan_->phases() - 1), stages_.back().peer->memory());
  try {
    stages_.push_back({plan_->prepare_folds(count)});
  } catch (const InputError& error) {
    return give_up(error.what());
  }
  publish(ready + plan_->phases(), {});
}

void Trainee::score_folds() {
  const math::Peer& peer = *stages_.back().peer;
  if (peer.verdict() == math::Verdict::diverged || !peer.memory().weights.allFinite())
    return give_up("the folds diverged");
  if (!peer.board().absent().empty()) return give_up("a site was away");
  std::vector<io::Model> models;
  for (math::Predictor& predictor : plan_->fold_predictors(peer.memory().weights)) {
    models.push_back(training_set_->blank_model());
    models.back().predictor = std::move(predictor);
    models.back().predictor.class_shares = trained_->model.predictor.class_shares;
  }
  hold_results(training_set_->score_held_out(models, trained_->model, trained_->fraction_scored));
}

void Trainee::hold_results(MatrixD own) {
  trained_->results = std::move(own);
  topic_ = results_made;
  waiting_since_ = NAN;
}

void Trainee::calibrate() {
  const math::ValidationTotals totals(sum_of_results());
  messages::Validation& validation = trained_->outcome.validation;
  if (totals.rows() >= math::fewest_validation_rows) {
    totals.calibrate(trained_->model.predictor);
    const bool held_out = std::ssize(stages_) > plan_->phases();
    validation.basis = held_out ? Basis::held_out : Basis::propagated;
    if (held_out) validation.figure = totals.figure(trained_->model.predictor);
  }
  conclude();
}

void Trainee::give_up(std::string_view reason) {
  spdlog::warn("the model stays uncalibrated, as {}", reason);
  trained_->outcome.validation.basis = Basis::interrupted;
  // A phase that has ended may still be needed by a neighbour that comes late.
  if (!stages_.back().peer || stages_.back().peer->verdict() == math::Verdict::none) stages_.pop_back();
  publish(given_up, {});
  conclude();
}

}  // namespace labelmesh::pipeline
