#pragma once

#include "math/kernels/select.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// The neighbour graph: wᵢⱼ = exp(−4 dᵢⱼ² / dₖ(i)²), averaged with its transpose.
SparseMatrix neighbour_weights(const Candidates& neighbours);

/// The same over each node's first `count` neighbours, times the square of the share of all their `neighbours` that the
/// two ends have in common. A mean that blends two classes is near to both, but shares few neighbours with either.
SparseMatrix shared_neighbour_weights(const Candidates& neighbours, Index count);

/// Row i holds the weights exp(−4 dᵢⱼ² / dₖ(i)²) of its nearest points, scaled to sum to 1.
SparseMatrix walk_to(const Candidates& nearest);

/// Disjoint sets of nodes that grow together along edges.
class Components {
 public:
  explicit Components(Index nodes);

  /// Returns whether the two were apart.
  bool join(RowId a, RowId b);
  void join_all(const SparseMatrix& edges);

  /// The lowest node of the component.
  RowId root(RowId node);
  std::vector<RowId> roots();

 private:
  std::vector<RowId> parent_;
};

}  // namespace labelmesh::math
