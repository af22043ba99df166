#pragma once

#include "math/features.hpp"

namespace labelmesh::math {

/// Takes a row of features to the space where distances are measured. There the mean is the origin, or near it.
struct Scaling {
  Vector centre;
  Vector factor;
  bool unit_length = false;   ///< cosine metric: each row is first scaled to length 1
  bool standardised = false;  ///< for the summary
  float deviation = 0;        ///< if not 0: that of each scaled column, beyond which cells are drawn in
  Matrix precision;           ///< if not empty: the inverse covariance of the scaled columns

  /// A missing cell becomes what the row's other cells let one expect under that precision, or else its column's mean.
  /// Rows are so compared on what they have, and do not gather where their gaps are the same. The mean squared length
  /// of a row is then about 1, whatever the units.
  void apply(MatrixSpan rows) const;
};

struct ScalingOptions {
  enum class Rule { automatic, standard, none } rule = Rule::automatic;
  bool cosine = false;
  std::vector<std::uint8_t> indicator;  ///< whether each column marks a text category; empty if none does
};

/// Sums over rows that add up across sites and settle the scaling: a few rows of totals, a column for each feature.
/// `rows` may hold NaN for missing cells.
MatrixD column_totals(const MatrixView& rows, const ScalingOptions& options);

/// Makes the totals of groups' means stand for their members, who spread by about these deviations.
void widen_totals(MatrixD& totals, const VectorD& deviations, const ScalingOptions& options);

/// Scales each row to length 1.
void to_unit_length(MatrixSpan& rows);

/// For Scaling, from the covariance of scaled means. Those agree more than rows do, hence a ridge.
Matrix precision_of(Matrix covariance);

Scaling choose_scaling(const MatrixD& totals, const ScalingOptions& options);

}  // namespace labelmesh::math
