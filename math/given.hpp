#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// The nodes of the graph that came with a label. Rows that repeat share one node.
struct Given {
  std::vector<RowId> nodes;  ///< in rising order
  Matrix values;             ///< a row for each: the share of each class among its labels, or for regression their mean
};

}  // namespace labelmesh::math
