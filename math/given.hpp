#pragma once

#include <numeric>

#include "math/types.hpp"

namespace labelmesh::math {

/// The nodes of the graph that came with a label. Rows that repeat share one node.
struct Given {
  std::vector<RowId> nodes;  ///< in rising order
  Matrix values;             ///< a row for each: the share of each class among its labels, or for regression their mean
  std::vector<float> counts;     ///< of the labels at each; empty for one each
  std::vector<float> variances;  ///< regression: of the labels at each; empty for 0

  float count(Index i) const { return counts.empty() ? 1 : counts[i]; }
  float labels() const {
    return counts.empty() ? float(nodes.size()) : float(std::reduce(counts.begin(), counts.end(), 0.0));
  }
};

/// A class is its column with the value 1; a target of regression is a value in column 0.
struct NodeLabel {
  RowId node;
  std::int32_t column;
  float value;
};

/// The mean of the labels at each node.
Given average_labels(std::vector<NodeLabel> labels, Index columns);

}  // namespace labelmesh::math
