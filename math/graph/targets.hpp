#pragma once

#include "math/kernels/product.hpp"
#include "math/kernels/select.hpp"

namespace labelmesh::math {

/// Points laid out so that squared distances to them are one matrix product: (q, 1, |q|²) · (−2x, |x|², 1).
/// Both sides are taken relative to a centre near the points, or the terms would cancel in single precision.
class Targets {
 public:
  Targets() = default;
  Targets(const MatrixView& points, const Eigen::RowVectorXf& centre);
  explicit Targets(const MatrixView& points) : Targets(points, points.colwise().mean()) {}

  /// The points again, to within rounding.
  Matrix points() const;

  /// The squared distance from each of the listed rows of `points` to each target.
  Matrix distances(const MatrixView& points, std::span<const RowId> rows) const;

  /// Offers the targets, numbered from `first`, as neighbours to the listed rows of `points`. `best` has a row for
  /// each row of `points`.
  void offer(const MatrixView& points, std::span<const RowId> rows, RowId first, Candidates& best) const;

  /// The nearest target of each of the listed rows.
  std::vector<RowId> nearest(const MatrixView& points, std::span<const RowId> rows) const;

 private:
  template <class Use>
  void in_batches(const MatrixView& points, std::span<const RowId> rows, Use&& use) const;

  Eigen::RowVectorXf centre_;
  Packed factors_;
};

/// first, first + 1, ...
std::vector<RowId> row_range(Index first, Index count);

/// The `count` nearest rows of `points` to each row of `queries`, by comparing every pair.
Candidates nearest_rows(const MatrixView& queries, const MatrixView& points, Index count);

}  // namespace labelmesh::math
