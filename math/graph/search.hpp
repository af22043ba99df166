#pragma once

#include "math/graph/cells.hpp"
#include "math/graph/targets.hpp"

namespace labelmesh::math {

/// Finds each point's nearest points. A point is compared with its own cell, and then with each near cell whose
/// border lies within `reach` times the distance of its farthest neighbour so far. A reach of 1 misses nothing in the
/// near cells. In many dimensions far less serves, as few neighbours lie straight across a border.
class NeighbourSearch {
 public:
  /// It can search once the points of all cells are loaded.
  NeighbourSearch(CellMap map, Index neighbours);
  NeighbourSearch(const Cells& cells, Index neighbours);

  /// Keeps the points of these cells in a form of its own. Throws std::invalid_argument if they do not fit the map.
  void load(CellRange range, const MatrixView& points);

  /// A row for each point of the range: its neighbours, itself left out. It runs on all threads.
  Candidates search(CellRange range, float reach) const;

 private:
  Candidates search_together(CellRange range, float reach) const;

  CellMap map_;
  Index neighbours_;
  std::vector<Targets> targets_;  ///< the points of each cell
};

/// For each of the listed rows of `points`, which lie in `cell`, and each near cell: the reach at which that cell is
/// searched. The last column of `best` holds each row's farthest neighbour so far.
Matrix reach_needed(const CellMap& map, Index cell, const MatrixView& points, std::span<const RowId> rows,
                    const Candidates& best);

}  // namespace labelmesh::math
