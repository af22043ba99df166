#pragma once

#include "math/graph/cells.hpp"
#include "math/graph/targets.hpp"

namespace labelmesh::math {

/// Consecutive cells whose points are searched together: the unit of work for a thread or a worker.
struct SearchTile {
  Index first_cell = 0;
  Index end_cell = 0;
};

/// Cuts a tile into tiles of about `rows` points.
std::vector<SearchTile> split_tile(const Cells& cells, SearchTile tile, Index rows);

/// How far a search looks, and what that gives on a sample that was searched exactly.
struct Reach {
  float value = 1;
  double recall = 1;
  double compared = 0;  ///< distances for each point
};

/// Finds each point's nearest points. A point is compared with its own cell, and then with each near cell whose
/// border lies within `reach` times the distance of its farthest neighbour so far. A reach of 1 misses nothing in the
/// near cells. In many dimensions far less serves, as few neighbours lie straight across a border.
class NeighbourSearch {
 public:
  /// Keeps a reference to `cells`.
  NeighbourSearch(const Cells& cells, Index neighbours);

  /// The least reach that finds nearly all neighbours of a sample, within a budget of comparisons.
  Reach choose_reach() const;

  /// A row for each point of the tile: its neighbours, itself left out. It runs on all threads.
  Candidates search(SearchTile tile, float reach) const;

  Index neighbours() const { return neighbours_; }

 private:
  Candidates search_together(SearchTile tile, float reach) const;
  Matrix reach_needed(Index cell, const MatrixView& points, std::span<const RowId> rows, const Candidates& best) const;

  const Cells& cells_;
  Index neighbours_;
  std::vector<Targets> targets_;  ///< the points of each cell
};

}  // namespace labelmesh::math
