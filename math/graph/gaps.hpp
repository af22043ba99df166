#pragma once

#include "math/graph/point_index.hpp"

namespace labelmesh::math {

/// The two nodes at which two components come nearest.
struct Gap {
  RowId from = 0;
  RowId to = 0;
  float width = 0;
};

/// For each component, its gaps to up to `count` near components, the narrowest first. `component` names that of each
/// node of the index by one of its nodes, and there must be two. The search is approximate, and near-linear in time.
std::vector<std::vector<Gap>> nearest_components(const Matrix& points, const PointIndex& index,
                                                 std::span<const RowId> component, Index count);

}  // namespace labelmesh::math
