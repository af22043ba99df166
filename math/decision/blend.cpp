#include "math/decision/blend.hpp"

#include "math/training/loss.hpp"

namespace labelmesh::math {

Matrix Blend::pooled(const LearnerScores& scores) const {
  Matrix sum = bias.transpose().replicate(scores.front().rows(), 1);
  for (Index learner = 0; learner < weights.size(); ++learner)
    if (weights[learner] != 0) sum += weights[learner] * scores[learner];
  return sum;
}

Matrix Blend::answers(const LearnerScores& scores) const {
  Matrix sum = pooled(scores);
  if (!is_regression()) softmax(sum);
  return sum;
}

bool Blend::is_sound(Index learners, Index outputs) const {
  return weights.size() == learners && bias.size() == outputs && tilt.size() == outputs && weights.allFinite() &&
         bias.allFinite() && (tilt.array() > 0 && tilt.array() < 1e9F).all() && (outputs == 1 || !is_regression());
}

Matrix log_ratios(Matrix probabilities, const Vector& prior, float floor, float power) {
  probabilities = power * (probabilities.array() + floor).log();
  probabilities.rowwise() -= (power * (prior.array() + floor).log()).matrix().transpose();
  return probabilities;
}

}  // namespace labelmesh::math
