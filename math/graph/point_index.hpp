#pragma once

#include "math/graph/reach.hpp"

namespace labelmesh::math {

/// Points, ready for neighbour search. Equal rows are one node, and nodes are numbered cell by cell.
struct PointIndex {
  PointIndex(const Matrix& points, std::uint64_t seed);

  std::vector<RowId> node_of_row;
  std::vector<RowId> row_of_node;  ///< its first row
  Cells cells;

  /// Each node's nearest nodes, of which about the share `recall` are the true ones.
  Candidates neighbours(Index count, double recall) const;
};

/// For each point of the cells `from`, the nearest points of `cells`. A free place holds no_candidate.
Candidates search_from(const Cells& from, const Cells& cells, Index count);

}  // namespace labelmesh::math
