#pragma once

#include "math/graph/cells.hpp"

namespace labelmesh::math {

/// How far the neighbour search looks, and what that gives on a sample that was searched exactly.
struct Reach {
  float value = 1;
  double recall = 1;
  double compared = 0;  ///< distances for each point
};

inline constexpr double usual_recall = 0.98;

/// The least reach that finds this share of the neighbours of a sample, within a budget of comparisons.
Reach choose_reach(const Cells& cells, Index neighbours, double wanted_recall = usual_recall);

}  // namespace labelmesh::math
