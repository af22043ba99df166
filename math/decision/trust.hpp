#pragma once

#include "math/decision/decision.hpp"

namespace labelmesh::math {

/// The class with the most votes, and the logarithm of its votes over the root sum of squares of the others'.
struct Choice {
  std::int32_t best = 0;
  float margin = 0;

  static Choice of(const Matrix& votes, Index row);
};

/// A held-out label, predicted.
struct Trial {
  float margin;
  bool right;
  float weight;  ///< in proportion to the unlabelled nodes that it stands for
};

/// A trial for each row of votes, weighted by its given class.
std::vector<Trial> trials_of(const Matrix& votes, std::span<const std::int32_t> classes, const Vector& class_weights);

/// Starts from the curve that is usual, and follows the trials as far as their number allows.
Calibration calibrate(std::span<const Trial> trials);

/// The weighted share of trials that are right, with Wilson's interval.
Estimate estimate_accuracy(std::span<const Trial> trials);

/// The root of the mean of squared errors, with an interval that is normal in its logarithm.
Estimate estimate_error(const Vector& squared_errors);

}  // namespace labelmesh::math
