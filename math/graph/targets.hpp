#pragma once

#include "math/kernels/fixed_point.hpp"
#include "math/kernels/select.hpp"

namespace labelmesh::math {

/// Points among which others look for their nearest. They are rounded about a centre, which should lie near them.
class Targets {
 public:
  Targets(const MatrixView& points, Eigen::RowVectorXf centre);
  explicit Targets(const MatrixView& points) : Targets(points, points.colwise().mean()) {}

  /// Refers to `count` points in panels that were packed about `centre`. Both must outlive it.
  Targets(const WordsView& panels, Index count, std::span<const float> centre)
      : panels_(panels), count_(count), centre_(centre) {}

  Targets(const Targets&) = delete;
  Targets& operator=(const Targets&) = delete;

  /// The points as they were rounded.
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

  Words own_panels_;
  Eigen::RowVectorXf own_centre_;
  WordsView panels_;
  Index count_;
  std::span<const float> centre_;
};

/// first, first + 1, ...
std::vector<RowId> row_range(Index first, Index count);

/// The `count` nearest rows of `points` to each row of `queries`, by comparing every pair.
Candidates nearest_rows(const MatrixView& queries, const MatrixView& points, Index count);

}  // namespace labelmesh::math
