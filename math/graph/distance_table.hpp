#pragma once

#include "math/kernels/product.hpp"

namespace labelmesh::math {

/// Squared distances to some points in single precision, as one matrix product: (q, 1, |q|²) · (−2x, |x|², 1).
/// Both sides are taken relative to the points' mean, or the terms would cancel.
class DistanceTable {
 public:
  explicit DistanceTable(const MatrixView& points);

  /// A row of distances for each of the listed rows of `queries`.
  Matrix from(const MatrixView& queries, std::span<const RowId> rows) const;

 private:
  Eigen::RowVectorXf centre_;
  Packed factors_;
};

}  // namespace labelmesh::math
