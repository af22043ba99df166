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

/// A value counts as right within half a standard deviation of the given values. This is the chance of that, for an
/// error that is normal.
float value_confidence(float error_deviation, float label_deviation);

/// With fewer held-out labels there is no estimate.
inline constexpr Index fewest_trials = 5;

/// Wilson's interval for a share of so many held-out labels.
Estimate estimate_share(double share, double count);

/// The weighted share of trials that are right.
Estimate estimate_accuracy(std::span<const Trial> trials);

/// The root of the mean of so many squared errors, with an interval that is normal in its logarithm.
Estimate estimate_error(double mean_square, double kurtosis, double count);
Estimate estimate_error(const Vector& squared_errors);

}  // namespace labelmesh::math
