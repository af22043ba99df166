#pragma once

#include <optional>

#include "math/training/cost.hpp"

namespace labelmesh::math {

struct StepOptions {
  enum class Rule {
    next_partial,  ///< NEXT; only the model is linearised, and the loss keeps its curvature
    next_full,     ///< NEXT; the whole cost is linearised
    dgd
  };
  enum class Penalty { l2, l1 };

  Rule rule = Rule::next_partial;
  Penalty penalty = Penalty::l2;
  double lambda = 1;              ///< R is λ|w|²/2 or λ|w|₁
  std::optional<double> step;     ///< α; adaptive if unset
  std::optional<double> damping;  ///< NEXT's τ; adaptive if unset
  double decay = 0;               ///< after t steps, α is divided by 1 + decay t

  double regulariser(const Vector& weights) const;
};

/// The d that minimises slopeᵀd + dᵀ(scale H + damping)d/2 + R(weights + d).
Vector minimise_surrogate(Curvature& curvature, float scale, float damping, const Vector& slope, const Vector& weights,
                          const StepOptions& options);

/// One peer's local step, and the choice of its length.
class Stepper {
 public:
  /// What a checkpoint keeps.
  struct State {
    float damping = 0;  ///< τ, or for DGD the inverse of the step; 0 before the first step
    float floor = 0;    ///< below this damping there has been trouble; it fades
    float caution = 1;  ///< divides the step; grows at back-offs
  };

  /// Where the peer stands.
  struct Point {
    const Vector& weights;
    const Vector& gradient;  ///< of its own cost
    const Vector& tracker;   ///< y, its estimate of the mean gradient
    int peers;               ///< that are present
    std::int64_t steps;
    float common_damping;  ///< the largest of all peers
  };

  /// `rows` holds the number of each peer's rows; it may be empty if they are equal.
  Stepper(Cost& cost, const StepOptions& options, const std::vector<double>& rows, int self);

  /// z: the weights after the local step.
  Vector step(const Point& point);

  void back_off();

  /// Whether steps are much shorter than of late, so that a flat objective says nothing about convergence.
  bool is_held_back() const { return state.damping > 3 * lowest_ && lowest_ > 0; }

  /// Below 1 where peers with few rows dilute the others' steps, so that the objective falls more slowly.
  float pace() const { return mean_trust_; }

  State state;

 private:
  Vector descend(const Point& point);
  Vector approximate(const Point& point);
  /// How fast the gradient changed over the latest move, or over a small trial move.
  float steepness(const Point& point);
  void adapt_damping(const Point& point, float scale, float mean_curvature);
  float shortening(const Point& point) const;

  Cost& cost_;
  StepOptions options_;
  float portion_ = 1;     ///< the own rows, over the mean of all peers
  float mean_trust_ = 1;  ///< the mean portion, with each cut off at 1
  Vector last_weights_;
  Vector last_gradient_;
  float last_length_ = 0;  ///< of the local step
  Vector drift_;           ///< the fading sum of the moves' directions
  float path_ = 0;         ///< what its length would be if they all agreed
  float steepness_ = 0;
  float steepest_ = 0;
  float lowest_ = 0;  ///< the least damping of late
};

}  // namespace labelmesh::math
