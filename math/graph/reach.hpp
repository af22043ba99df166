#pragma once

#include "math/graph/cells.hpp"

namespace labelmesh::math {

/// How far the neighbour search looks, and what that gives on a sample that was searched exactly.
struct Reach {
  float value = 1;
  double recall = 1;
  double compared = 0;  ///< distances for each point
};

/// The least reach that finds nearly all neighbours of a sample, within a budget of comparisons.
Reach choose_reach(const Cells& cells, Index neighbours);

}  // namespace labelmesh::math
