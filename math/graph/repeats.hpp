#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// For each row, the first row that equals it. Equal rows become one node of the graph: many copies then cannot
/// crowd out their other neighbours, and they all get the same label.
std::vector<RowId> first_copies(const Matrix& points);

}  // namespace labelmesh::math
