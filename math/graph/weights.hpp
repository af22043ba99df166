#pragma once

#include "math/kernels/select.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// The neighbour graph: wᵢⱼ = exp(−4 dᵢⱼ² / dₖ(i)²), averaged with its transpose.
SparseMatrix neighbour_weights(const Candidates& neighbours);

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
