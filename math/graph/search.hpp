#pragma once

#include "math/graph/cells.hpp"

namespace labelmesh::math {

/// Finds each point's nearest points. A point is compared with its own cell, and then with each near cell whose
/// border lies within `reach` times the distance of its farthest neighbour so far. A reach of 1 misses nothing in the
/// near cells. In many dimensions far less serves, as few neighbours lie straight across a border.
///
/// The result has a row for each point of the range: its neighbours, itself left out. It runs on all threads.
Candidates search_neighbours(const Cells& cells, CellRange range, Index neighbours, float reach);

/// Whether another's search could have given this. It checks every number for range, and all distances of a sample of
/// the points against the `rows` of `points` that the cells were made from.
bool are_plausible(const Candidates& found, const Cells& cells, CellRange range, const Matrix& points,
                   std::span<const RowId> rows);

/// For each of the listed rows of `points`, which lie in `cell`, and each near cell: the reach at which that cell is
/// searched. The last column of `best` holds each row's farthest neighbour so far.
Matrix reach_needed(const CellMap& map, Index cell, const MatrixView& points, std::span<const RowId> rows,
                    const Candidates& best);

}  // namespace labelmesh::math
