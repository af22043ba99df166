#pragma once

#include "math/sparse.hpp"

namespace labelmesh::math {

/// Nodes gathered into small, well-connected groups, which are the nodes of a coarser graph.
struct Aggregates {
  static constexpr RowId none = ~RowId{0};
  std::vector<RowId> of_node;  ///< `none` for a node that was left out
  RowId count = 0;

  /// A row for each group, with an entry of 1 for each of its nodes.
  SparseMatrix members() const;
};

/// Groups each node with its strongest neighbours. Nodes marked in `left_out`, which may be empty, and nodes without
/// an edge join no group.
Aggregates aggregate(const SparseMatrix& weights, std::span<const std::uint8_t> left_out = {});

/// The weights between different groups, summed.
SparseMatrix coarse_weights(const SparseMatrix& weights, const Aggregates& groups);

}  // namespace labelmesh::math
