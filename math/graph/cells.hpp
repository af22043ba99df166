#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// Points grouped into small Voronoi cells, and ordered so that near cells follow each other.
struct Cells {
  Matrix points;              ///< cell by cell
  std::vector<RowId> starts;  ///< where each cell starts in `points`, then their number
  Matrix centres;
  Eigen::Matrix<RowId, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> near;  ///< the nearest cells of each cell

  Index count() const { return centres.rows(); }
  Index size(Index cell) const { return starts[cell + 1] - starts[cell]; }

  /// How often the number of cells has doubled since about 250. Among more cells, more lie next to each one, so the
  /// effort for each point grows with this.
  Index doublings() const;

  /// The centres of the cells near `cell`.
  Matrix near_centres(Index cell) const;
};

/// Groups the listed rows of `points`, which must all differ, in time near-linear in their number. Afterwards `rows`
/// is in the order of the result's points.
Cells make_cells(const Matrix& points, std::vector<RowId>& rows, std::uint64_t seed);

}  // namespace labelmesh::math
