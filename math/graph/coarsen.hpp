#pragma once

#include <functional>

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

/// Groups of nodes, and the weights between them.
struct CoarseGraph {
  Aggregates groups;
  SparseMatrix weights;
};

/// A system of so many groups is best solved directly.
inline constexpr Index few_groups = 250;

/// Groups the nodes, and merges the groups until they are few or no longer `too_large`.
CoarseGraph coarsen(const SparseMatrix& weights, std::span<const std::uint8_t> left_out,
                    const std::function<bool(const CoarseGraph&)>& too_large);

}  // namespace labelmesh::math
