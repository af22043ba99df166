#pragma once

#include "math/graph/gaps.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// Edges between the components of a neighbour graph. A clump of more nodes than each has neighbours is a component of
/// its own however near the next one lies, and so is each stretch of a thin chain between two chance gaps.
class Bridges {
 public:
  /// Joins the components of `weights` in Borůvka's rounds: each links to its nearest, and to those of its `neighbours`
  /// nearest that are at most twice as far. The nodes are those that `index` has made of `points`; it refers to both.
  Bridges(const SparseMatrix& weights, const Matrix& points, const PointIndex& index, Index neighbours);

  /// Adds the bridges to the graph, from the shortest on. It stops at a gap that is wider than the whole span of what
  /// the `sources` reach by then: nothing on this side tells what lies so far off.
  void add_to(SparseMatrix& weights, std::span<const RowId> sources) const;

 private:
  std::span<const Gap> within_reach(std::span<const RowId> sources) const;

  const Matrix& points_;
  const PointIndex& index_;
  std::vector<RowId> component_;  ///< of each node, before any bridge
  std::vector<Gap> gaps_;         ///< the narrowest first
};

}  // namespace labelmesh::math
