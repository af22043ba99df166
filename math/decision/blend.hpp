#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// What each learner, the graph first, says of some rows: the logarithm of how much likelier each class is there than
/// among its examples, or for regression how far the value lies from their mean.
using LearnerScores = std::vector<Matrix>;

/// How the learners' scores are pooled: bias + Σ weight × score, whose softmax gives the classes' probabilities. The
/// sum of the weights is an inverse temperature, so fitting them to held-out labels also calibrates.
struct Blend {
  Vector weights;
  Vector bias;          ///< the logarithm of each class's share; for regression, the mean label
  Vector tilt;          ///< how much commoner each class is among all rows than among the labelled ones
  float deviation = 0;  ///< regression: of the held-out errors

  bool is_regression() const { return deviation > 0; }

  /// A learner of weight 0 need have no scores.
  Matrix pooled(const LearnerScores& scores) const;

  /// The classes' probabilities, or the values.
  Matrix answers(const LearnerScores& scores) const;

  bool is_sound(Index learners, Index outputs) const;

  static void fields(auto& self, auto&& field) {
    field("weights", self.weights);
    field("bias", self.bias);
    field("tilt", self.tilt);
    field("deviation", self.deviation);
  }
};

/// power × log((probability + floor) / (prior + floor)). The floor bounds what one learner can rule out.
Matrix log_ratios(Matrix probabilities, const Vector& prior, float floor, float power = 1);

}  // namespace labelmesh::math
