#include "math/training/stepper.hpp"

namespace labelmesh::math {
namespace {

constexpr float least_damping = 1e-6F;

/// The damping falls while the path of the weights is straighter than the first, and rises otherwise. Below the
/// second, peers are swinging against each other.
constexpr float straight_enough = 0.7F;
constexpr float crooked = 0.45F;

/// The proximal map of `amount` |w|₁.
Vector shrink(const Vector& v, float amount) { return v - v.cwiseMax(-amount).cwiseMin(amount); }

}  // namespace

double StepOptions::regulariser(const Vector& weights) const {
  return lambda *
         (penalty == Penalty::l2 ? weights.cast<double>().squaredNorm() / 2 : weights.cast<double>().lpNorm<1>());
}

Vector minimise_surrogate(Curvature& curvature, float scale, float damping, const Vector& slope, const Vector& weights,
                          const StepOptions& options) {
  const auto lambda = static_cast<float>(options.lambda);
  const auto solve = [&](const Vector& v, float shift) { return curvature.solve(v / scale, shift / scale); };
  if (options.penalty == StepOptions::Penalty::l2) return -solve(slope + lambda * weights, damping + lambda);
  if (curvature.mean() == 0) return shrink(weights - slope / damping, lambda / damping) - weights;

  // ADMM. It starts from the subgradient that best cancels the slope, so at an optimum it stays where it is.
  const float rho = std::sqrt(damping * (damping + scale * curvature.mean()));
  Vector dual = (weights - slope / rho).cwiseMax(-lambda / rho).cwiseMin(lambda / rho);
  Vector move = Vector::Zero(weights.size());
  for (int pass = 0; pass < 20; ++pass) {
    const Vector smooth = solve(rho * (move - dual) - slope, damping + rho);
    move = shrink(weights + smooth + dual, lambda / rho) - weights;
    dual += smooth - move;
  }
  return move;
}

Stepper::Stepper(Cost& cost, const StepOptions& options, const std::vector<double>& rows, int self)
    : cost_(cost), options_(options) {
  if (rows.empty()) return;
  const Eigen::Map<const Eigen::ArrayXd> counts(rows.data(), std::ssize(rows));
  portion_ = static_cast<float>(counts[self] / counts.mean());
  mean_trust_ = static_cast<float>((counts / counts.mean()).min(1.0).mean());
}

Vector Stepper::step(const Point& point) {
  Vector next = options_.rule == StepOptions::Rule::dgd ? descend(point) : approximate(point);
  last_weights_ = point.weights;
  last_gradient_ = point.gradient;
  return next;
}

float Stepper::steepness(const Point& point) {
  if (last_weights_.size() == 0) {
    last_weights_ = point.weights - 1e-2F * point.gradient.normalized();
    cost_.evaluate(last_weights_, last_gradient_);
  }
  const float moved = (point.weights - last_weights_).norm();
  // Over a shorter move the change is mostly rounding.
  if (moved > 1e-5F * point.weights.norm()) steepness_ = (point.gradient - last_gradient_).norm() / moved;
  if (!std::isfinite(steepness_)) steepness_ = 0;
  return steepness_;
}

float Stepper::shortening(const Point& point) const {
  return state.caution * static_cast<float>(1 + options_.decay * double(point.steps));
}

Vector Stepper::descend(const Point& point) {
  const auto lambda = static_cast<float>(options_.lambda / point.peers);
  auto step = static_cast<float>(options_.step.value_or(0));
  if (!options_.step) {
    // Peers that stepped unequally would minimise a weighted sum, so all follow the steepest.
    state.damping = std::max({0.98F * state.damping, steepness(point), least_damping});
    step = 1 / (std::max(state.damping, point.common_damping) + lambda);
  }
  step /= shortening(point);
  const Vector moved = point.weights - step * point.gradient;
  return options_.penalty == StepOptions::Penalty::l1 ? shrink(moved, step * lambda)
                                                      : Vector(moved - step * lambda * point.weights);
}

Vector Stepper::approximate(const Point& point) {
  if (portion_ == 0) return point.weights;
  // The own rows stand for all peers' rows. A peer with few knows the curvature less well, and steps less far.
  // One with many is scaled only halfway, as its own move shows in its tracker before the others dilute it.
  const float trust = std::min(portion_, 1.0F);
  const float scale = float(point.peers) / std::min(portion_, std::sqrt(portion_));
  EvenCurvature none(0);
  const bool partial = options_.rule == StepOptions::Rule::next_partial;
  Curvature& curvature = partial ? cost_.curvature(point.weights) : none;
  if (options_.damping)
    state.damping = static_cast<float>(*options_.damping);
  else if (partial)
    adapt_damping(point, scale, curvature.mean());
  else
    state.damping = std::max({0.95F * state.damping, 0.4F * scale * steepness(point), least_damping});

  const Vector move =
      trust * static_cast<float>(options_.step.value_or(curvature.reach())) / shortening(point) *
      minimise_surrogate(curvature, scale, state.damping, float(point.peers) * point.tracker, point.weights, options_);
  // What should be left of the step after averaging. Rough curvatures disagree on it even where all is well.
  last_length_ = std::sqrt(2 * curvature.reach()) * mean_trust_ / trust * move.norm();
  return point.weights + move;
}

void Stepper::adapt_damping(const Point& point, float scale, float mean_curvature) {
  const bool has_moved = last_weights_.size() > 0;
  // With this much damping even a plain gradient step is stable.
  steepest_ = std::max({0.99F * steepest_, scale * steepness(point), least_damping});
  if (state.damping == 0) state.damping = 0.1F * steepest_;
  if (!has_moved) return;

  // A step that the neighbours mostly undid counts as a turn.
  const Vector move = point.weights - last_weights_;
  if (drift_.size() == 0) drift_.setZero(move.size());
  drift_ = 0.8F * drift_ + move / std::max({move.norm(), last_length_, 1e-30F});
  path_ = 0.8F * path_ + 1;
  const float straightness = drift_.norm() / path_;
  state.damping *= std::exp((straight_enough - straightness) / 2);

  lowest_ = lowest_ == 0 ? state.damping : std::min(1.04F * lowest_, state.damping);
  state.floor = std::max(0.99F * state.floor, straightness < crooked ? 1.5F * lowest_ : 0);
  const float least = std::max({state.floor, 0.01F * scale * mean_curvature, least_damping});
  state.damping = std::min(std::max(state.damping, least), steepest_);
}

void Stepper::back_off() {
  const bool damping_adapts = options_.rule == StepOptions::Rule::next_partial && !options_.damping;
  state.caution *= damping_adapts && !options_.step ? 1.2F : 2;
  state.floor = 3 * std::max(state.floor, lowest_);
  state.damping = std::isfinite(state.damping) ? 4 * state.damping : 0;
  last_weights_ = drift_ = {};
  path_ = 0;
}

}  // namespace labelmesh::math
