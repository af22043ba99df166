#pragma once

#include "math/decision/held_out.hpp"

namespace labelmesh::math {

/// Reads scores as votes for the classes: the excess over a floor, times a gain, raised to a power.
struct Rule {
  Eigen::RowVectorXf floors;
  Eigen::RowVectorXf gains;
  float unit = 0;  ///< for scores of either sign, which have no floor: exp(score · gain / unit) stands for the product

  /// The votes for each row of scores, summing to 1; all equal for a row of zeros.
  Matrix votes(const MatrixView& scores) const;
};

/// How far harmonic scores need evening out, from 0 (their argmax is right as it stands) to 1.
///
/// With few labels in many dimensions, the scores fall away right at the labels and are nearly flat elsewhere, at
/// levels that say more of the labels' edges than of the classes. The measure is the share of the fall that happens on
/// those edges. It is near 0 on a path or between clear clusters. Among a few dozen nodes there is nothing to go by.
float need_of_evening(const Evidence& evidence, const Matrix& around, Index open_nodes);

/// The rule for `sample`, the scores of unlabelled nodes. It evens out the classes' masses, and then moves to the class
/// shares that the user stated, or to those that the held-out labels call for.
Rule choose_rule(const Evidence& evidence, const Matrix& sample, const HeldOut& held, float evening);

}  // namespace labelmesh::math
